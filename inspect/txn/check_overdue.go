package txn

import (
	"fmt"

	"example.com/fkinspect/inspect"
)

// overdueCheck reports a transaction as old as a zombie, whose writer is alive.
// It must not flag a job whose checkpoints are far apart by design, nor one
// that stamps its records with old event times.
var overdueCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "txn-overdue",
		Article: "transaction-stuck",
		Finds:   "A live writer has left a transaction open for too long.",
	},
	Judge: eachTransaction(hasVerdict(Overdue), func(a *Assessment, t *Transaction, f *inspect.Finding) {
		f.Severity = t.ageSeverity(inspect.Warning)
		f.Summary = fmt.Sprintf("%s has been open for %s, and ", t.ID, inspect.Span(t.Age))
		switch {
		case t.awaitsCheckpoint():
			f.Summary += t.Sink.Job.Standing() + "."
		case t.written:
			f.Summary += "is still being written."
		case t.Alive():
			f.Summary += fmt.Sprintf("the job under prefix %s is still running.", t.Name.Prefix)
		default:
			f.Summary += fmt.Sprintf("prefix %s began another only %s ago.", t.Name.Prefix, inspect.Span(t.Silence))
			f.Settle = "The job may have died since. Ask Flink with --flink, or watch for longer with --observe."
		}
		t.Sink.noteInterval(f)
		if f.Next = lookAgain(f); t.awaitsCheckpoint() {
			f.Next = []string{"job", "--job", t.Sink.Job.ID}
		}
		if a.upgrades(t.Name.Prefix) {
			f.Severity = inspect.Info // the deploy may be the repair
		}
	}),
}
