package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/chain"
)

// linksShown bounds the outline of a chain. One transaction can block a thousand groups.
const linksShown = 12

// storiesPerCheck bounds the stories that begin with one check. A cluster can have a thousand groups that lag.
const storiesPerCheck = 25

// A story is a chain, or a problem that stands alone.
type story []step

// A step is a problem, and how it follows from the one above it.
type step struct {
	problem
	depth   int
	because string
}

// stories tells the document's findings in order.
func (doc *Document) stories() []story {
	roots, chained := map[int]chain.Chain{}, map[int]bool{}
	for _, c := range doc.Chains {
		roots[c.Links[0].Findings[0]] = c
		for _, link := range c.Links {
			chained[link.Findings[0]] = true
		}
	}
	var stories []story
	for _, indexes := range inspect.Problems(doc.Findings) {
		if c, ok := roots[indexes[0]]; ok {
			stories = append(stories, tell(c, doc.Findings))
		} else if !chained[indexes[0]] {
			stories = append(stories, story{{problem: pick(doc.Findings, indexes)}})
		}
	}
	return stories
}

func tell(c chain.Chain, findings []inspect.Finding) story {
	steps := make(story, len(c.Links))
	for i, link := range c.Links {
		steps[i] = step{problem: pick(findings, link.Findings), because: link.Because}
		if link.Cause != nil {
			steps[i].depth = steps[*link.Cause].depth + 1
		}
	}
	return steps
}

// worst returns the worst severity in the story, or "" if every problem is ignored.
func (steps story) worst() (worst inspect.Severity) {
	for _, s := range steps {
		if f := s.problem[0]; !f.Ignored && f.Severity.AtLeast(worst) {
			worst = f.Severity
		}
	}
	return worst
}

// whose names the subject of a problem in a few words.
func (findings problem) whose() string {
	f := findings[0]
	s := f.Subject
	switch {
	case s.Standby:
		return cmp.Or(s.Topic, s.Prefix, s.TransactionalID, "a transaction") + " on the standby"
	case s.Group != "" && s.Topic != "":
		return "group " + s.Group + " on " + s.Topic
	case s.Operator != "" && f.Check != "job-checkpoint-failing":
		return "operator " + s.Operator + " of job " + s.Job
	case s.Prefix != "":
		return "prefix " + s.Prefix
	case s.Job != "":
		return "job " + s.Job
	case s.Partition != nil && len(findings) == 1:
		return inspect.Partition{Topic: s.Topic, Number: *s.Partition}.String()
	}
	return cmp.Or(s.Topic, s.TransactionalID, s.Group, s.Key, f.Names["connector"], "the cluster")
}

// stories writes each story in full, up to a limit for each check. Urgent ones come first.
func (p *page) stories(stories []story) {
	counts := map[string]int{}
	for _, steps := range stories {
		check := steps[0].problem[0].Check
		if counts[check]++; counts[check] <= storiesPerCheck {
			p.story(steps)
		}
	}
	for _, check := range slices.Sorted(maps.Keys(counts)) {
		if rest := counts[check] - storiesPerCheck; rest > 0 {
			p.heading(fmt.Sprintf("and %s of %s, which -o json lists", inspect.Count(rest, "more problem"), check))
		}
	}
}

// story writes the outline of a chain, and then its problems.
func (p *page) story(steps story) {
	if len(steps) > 1 {
		p.heading(fmt.Sprintf("CHAIN  %d problems, root cause first", len(steps)), text.FgMagenta)
		for _, s := range steps[:min(len(steps), linksShown)] {
			lead := "  "
			if s.depth > 0 {
				lead = strings.Repeat("  ", s.depth) + "└ "
			}
			indent := strings.Repeat(" ", text.StringWidth(lead))
			p.WriteString(lead)
			lines := wrap(strings.Fields(plain(s.problem[0].Check+": "+s.whose())), pageWidth-len(indent))
			if s.because != "" {
				lines = append(lines, wrap(strings.Fields("("+s.because+")"), pageWidth-len(indent))...)
			}
			p.WriteString(strings.Join(lines, "\n"+indent) + "\n")
		}
		if rest := len(steps) - linksShown; rest > 0 {
			p.paragraph(fmt.Sprintf("and %d more", rest))
		}
	}
	for _, s := range steps {
		p.problem(s.problem)
	}
}
