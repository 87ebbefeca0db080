package render

import (
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"example.com/fkinspect/inspect"
)

func writeTable(w io.Writer, doc *Document) error {
	p := newPage(w)
	p.document(doc)
	_, err := io.WriteString(w, p.String())
	return err
}

// text returns the table without colour, for the formats that quote it.
func (doc *Document) text() string {
	var p page
	p.document(doc)
	return p.String()
}

// document leads with what is wrong, and ends with the answer in one line.
func (p *page) document(doc *Document) {
	if len(doc.Articles) == 1 && doc.Articles[0].Markdown != "" {
		p.markdown(doc.Articles[0].Markdown)
		return
	}
	p.corrections(doc.Corrections)
	p.articles(doc.Articles)
	p.matches(doc.Matches)
	p.checkpoint(doc.Checkpoint)
	stories := doc.stories()
	p.stories(stories)
	for _, gap := range doc.Gaps {
		p.heading("GAP  "+string(gap.Reason), text.FgMagenta)
		p.paragraph(gap.Scope + ": " + gap.Detail)
	}
	p.jobs(doc.Jobs)
	p.healthyTransactions(doc.Transactions)
	p.owedTransactions(doc.Transactions)
	p.plan(doc.Plan)
	p.partitions(doc.Partitions)
	p.watermark(doc)
	p.prefixes(doc.Prefixes)
	p.mirror(doc)
	p.recap(stories)

	p.heading(doc.answer())
}

// answer is the document in one line.
func (doc *Document) answer() string {
	switch {
	case doc.Conclusion != "":
		return doc.Conclusion
	case len(doc.Articles) == 1:
		return doc.Articles[0].Title
	}
	return tally(fold(doc.Findings), doc.Gaps)
}

// tally counts the problems by severity, and the gaps.
func tally(problems []problem, gaps []inspect.Gap) string {
	counts := map[string]int{}
	for _, problem := range problems {
		kind := kindOf[problem[0].Severity]
		if problem[0].Ignored {
			kind = ignoredKind
		}
		counts[kind]++
	}
	var parts []string
	for _, kind := range []string{kindOf[inspect.Critical], kindOf[inspect.Warning], kindOf[inspect.Info], ignoredKind} {
		if counts[kind] > 0 {
			parts = append(parts, inspect.Count(counts[kind], kind))
		}
	}
	if len(gaps) > 0 {
		return "Incomplete: " + strings.Join(append(parts, inspect.Count(len(gaps), "gap")), ", ") + "."
	}
	if len(parts) == 0 {
		return "No problems found."
	}
	return strings.Join(parts, ", ") + "."
}

const ignoredKind = "ignored problem"

var kindOf = map[inspect.Severity]string{inspect.Critical: "critical problem", inspect.Warning: "warning", inspect.Info: "note"}
