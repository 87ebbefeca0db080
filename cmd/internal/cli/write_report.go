package cli

import (
	"slices"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/plan"
)

// conclude writes the report. No policy makes a refused or unverified write a success.
func (w *write) conclude() error {
	doc, p := &w.doc, w.doc.Plan
	doc.Report = w.policy().Report(doc.Findings, doc.Gaps)
	switch {
	case p.Count(plan.Unknown) > 0:
		doc.Status = inspect.Incomplete
	case p.Count(plan.Refused) > 0:
		doc.Status = inspect.Findings
	case doc.Status == inspect.Incomplete && len(p.Actions) > 0:
		doc.Status = inspect.Clean // the plan has weighed its gaps
	}
	if err := advise(doc.Findings, w.args()); err != nil {
		return err
	}
	doc.Actions, doc.Conclusion = p.Actions, p.Conclusion()
	for i, a := range doc.Actions {
		doc.Actions[i].NextCommand = w.commandLine(a.Next)
	}
	if p.Count(plan.Planned)+p.Count(plan.Done) > 0 {
		p.NextCommand = w.commandLine(p.Next)
	}
	if err := w.write(w.cmd, doc); err != nil {
		return err
	}
	return exitFor[doc.Status]
}

func (w *write) commandLine(args []string) string {
	switch {
	case len(args) == 0:
		return ""
	case args[0] == "abort" && w.maxAge > 0:
		args = append(slices.Clone(args), "--max-age", w.maxAge.String())
	}
	return commandOn(w.args(), w.target.nextArgs(args))
}
