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
	if p.Count(plan.Planned) > 0 {
		p.NextCommand = w.commandLine(w.forReal())
	} else if p.Count(plan.Done) > 0 {
		p.NextCommand = w.commandLine(p.Sequel())
	}
	if err := w.write(w.cmd, doc); err != nil {
		return err
	}
	return exitFor[doc.Status]
}

// forReal returns the command that carries out a dry run's plan, on the very checkpoint
// and cluster that it was made from. It still asks for confirmation.
func (w *write) forReal() []string {
	args := w.request.Args()
	if w.held != nil {
		args = append(args, "--checkpoint", w.held.Path)
	}
	if id := w.doc.Plan.ClusterID; id != "" {
		args = append(args, "--expect-cluster-id", id)
	}
	return args
}

func (w *write) commandLine(args []string) string {
	if len(args) == 0 {
		return ""
	}
	args = slices.Clone(args)
	verb := plan.Verb(args[0])
	if verb == plan.Abort && w.maxAge > 0 {
		args = append(args, "--max-age", inspect.SpanFlag(w.maxAge))
	}
	if (verb == plan.Abort || verb == plan.Commit) && w.auditLog != "" {
		args = append(args, "--audit-log", w.auditLog)
	}
	return commandOn(w.args(), w.target.nextArgs(args))
}
