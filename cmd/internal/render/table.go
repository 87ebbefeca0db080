package render

import (
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"example.com/fkinspect/inspect"
)

// writeTable leads with what is wrong, and ends with the answer in one line.
func writeTable(w io.Writer, doc *Document) error {
	p := newPage(w)
	if len(doc.Articles) == 1 && doc.Articles[0].Markdown != "" {
		p.markdown(doc.Articles[0].Markdown)
		_, err := io.WriteString(w, p.String())
		return err
	}
	p.corrections(doc.Corrections)
	p.articles(doc.Articles)
	p.matches(doc.Matches)
	p.checkpoint(doc.Checkpoint)
	problems := fold(doc.Findings)
	for _, problem := range problems {
		p.problem(problem)
	}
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

	if doc.Conclusion != "" {
		p.heading(doc.Conclusion)
	} else {
		p.heading(tally(problems, doc.Gaps))
	}
	_, err := io.WriteString(w, p.String())
	return err
}

// tally counts the problems by severity, and the gaps.
func tally(problems []problem, gaps []inspect.Gap) string {
	counts := map[string]int{}
	var kinds []string
	for _, problem := range problems {
		kind := kindOf[problem[0].Severity]
		if problem[0].Ignored {
			kind = "ignored problem"
		}
		if counts[kind]++; counts[kind] == 1 {
			kinds = append(kinds, kind)
		}
	}
	var parts []string
	for _, kind := range kinds {
		parts = append(parts, inspect.Count(counts[kind], kind))
	}
	if len(gaps) > 0 {
		return "Incomplete: " + strings.Join(append(parts, inspect.Count(len(gaps), "gap")), ", ") + "."
	}
	if len(parts) == 0 {
		return "No problems found."
	}
	return strings.Join(parts, ", ") + "."
}

var kindOf = map[inspect.Severity]string{inspect.Critical: "critical problem", inspect.Warning: "warning", inspect.Info: "note"}
