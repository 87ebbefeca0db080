package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"example.com/fkinspect/inspect"
)

// How much of a long list the table shows. JSON has all of it.
const (
	topicsShown = 4
	namesShown  = 8
)

var colourOf = map[inspect.Severity]text.Color{
	inspect.Critical: text.FgRed,
	inspect.Warning:  text.FgYellow,
	inspect.Info:     text.FgCyan,
}

// A problem is the findings that share a cause. The first speaks for them all.
type problem []inspect.Finding

func fold(findings []inspect.Finding) []problem {
	var problems []problem
	for _, indexes := range inspect.Problems(findings) {
		problems = append(problems, pick(findings, indexes))
	}
	return problems
}

func pick(findings []inspect.Finding, indexes []int) problem {
	if first, last := indexes[0], indexes[len(indexes)-1]; slices.IsSorted(indexes) && last-first+1 == len(indexes) {
		return findings[first : last+1] // as most are, which spares copying thousands
	}
	picked := make(problem, len(indexes))
	for i, index := range indexes {
		picked[i] = findings[index]
	}
	return picked
}

func (p *page) problem(findings problem) {
	first := findings[0]
	heading := fmt.Sprintf("%s  %s  (%s)", strings.ToUpper(string(first.Severity)), first.Check, first.Confidence)
	if first.Ignored {
		heading += "  ignored"
	}
	p.heading(heading, colourOf[first.Severity])
	p.paragraph(first.Summary)
	for _, field := range findings.fields() {
		p.field(field.Name, field.Value)
	}
	p.command("Next", first.NextCommand)
	p.command("Read", CommandLine([]string{"fkinspect", "kb", "show", first.Article}))
}

// fields returns the prose that follows a problem's summary. Some may be empty.
func (findings problem) fields() []inspect.Evidence {
	first := findings[0]
	var evidence []string
	for _, e := range first.Evidence {
		evidence = append(evidence, e.Name+": "+e.Value)
	}
	return []inspect.Evidence{
		{Name: "Ignored", Value: first.IgnoreReason},
		{Name: "Also", Value: findings.others()},
		{Name: "Blocks", Value: findings.blocked()},
		{Name: "Groups", Value: findings.groups()},
		{Name: "Evidence", Value: strings.Join(evidence, "; ")},
		{Name: "Settle", Value: first.Settle},
		{Name: "Cause", Value: first.Cause},
		{Name: "Remedy", Value: first.Remedy},
	}
}

// others says whom the folded findings are about.
func (findings problem) others() string {
	if len(findings) == 1 {
		return ""
	}
	var subtasks []int32
	var partitions []inspect.Partition
	var ids, groups []string
	for _, f := range findings[1:] {
		switch s := f.Subject; {
		case s.Group != findings[0].Subject.Group:
			groups = append(groups, s.Group)
		case s.Subtask != nil:
			subtasks = append(subtasks, *s.Subtask)
		case s.TransactionalID != "" && s.TransactionalID != findings[0].Subject.TransactionalID:
			ids = append(ids, s.TransactionalID)
		case s.Partition != nil:
			partitions = append(partitions, inspect.Partition{Topic: s.Topic, Number: *s.Partition})
		case s.Topic != "":
			ids = append(ids, s.Topic)
		}
	}
	more := fmt.Sprintf("%d more like it", len(findings)-1)
	switch {
	case len(groups) > 0:
		return more + ", also in " + inspect.Some(slices.Compact(groups), namesShown)
	case len(subtasks) > 0:
		return more + ", in " + numbered("subtask", subtasks)
	case len(ids) > 0:
		return more + ": " + inspect.Some(slices.Compact(ids), namesShown)
	case len(partitions) > 0:
		return more + ", on " + partitionList(partitions)
	}
	return more
}

func (findings problem) blocked() string {
	withheld := map[inspect.Partition]*int64{}
	for _, f := range findings {
		for _, b := range f.Blocked {
			withheld[b.Partition] = b.Withheld
		}
	}
	if len(withheld) == 0 {
		return ""
	}
	var total int64
	unread := 0
	for _, offsets := range withheld {
		if offsets == nil {
			unread++
		} else {
			total += *offsets
		}
	}
	amount := inspect.Count(total, "offset")
	if unread == len(withheld) {
		amount = "an unknown number of offsets"
	} else if unread > 0 {
		amount = "at least " + amount
	}
	return partitionList(slices.Collect(maps.Keys(withheld))) + "; " + amount + " withheld"
}

func (findings problem) groups() string {
	var groups []string
	for _, f := range findings {
		groups = append(groups, f.BlockedGroups...)
	}
	return inspect.Some(inspect.Distinct(groups), namesShown)
}
