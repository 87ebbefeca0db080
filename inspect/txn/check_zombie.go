package txn

import (
	"fmt"

	"example.com/fkinspect/inspect"
)

// zombieCheck reports an Ongoing transaction whose writer is gone. It must not
// flag the open transaction of a job between checkpoints, however long its
// interval, nor those that a live job's failed checkpoints pile up. Silence is
// only ever suspicion: a quiet job in a slow checkpoint looks the same.
var zombieCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "txn-zombie",
		Article: "transaction-stuck",
		Finds:   "A transaction is Ongoing, and its writer is gone.",
	},
	Judge: eachTransaction(hasVerdict(Zombie), func(a *Assessment, t *Transaction, f *inspect.Finding) {
		f.Severity = t.ageSeverity(inspect.Critical)
		f.Summary = fmt.Sprintf("%s has been open for %s, and ", t.ID, inspect.Span(t.Age))
		f.Next = []string{"abort", "--id", t.ID, "--dry-run"}
		t.Sink.noteInterval(f)

		switch {
		case t.leftBehind != "":
			f.Summary += fmt.Sprintf("the job under prefix %s has moved on without it.", t.Name.Prefix)
			f.Names = map[string]string{"left_behind": "yes"}
			f.Note("abandoned", t.leftBehind)
		case t.Sink.JobEnded():
			f.Summary += t.Sink.Job.Standing() + "."
			f.Next = []string{"abort", "--prefix", t.Name.Prefix, "--dry-run"}
		case t.Sink != nil:
			f.Summary += fmt.Sprintf("prefix %s has begun nothing new for %s.", t.Name.Prefix, inspect.Span(t.Silence))
			f.Next = []string{"abort", "--prefix", t.Name.Prefix, "--dry-run"}
		default:
			f.Summary += "its producer shows no sign of life."
		}
		if isLegacy(t.ID) {
			f.Names = map[string]string{"legacy": "yes"}
		}
		if t.unchanged > 0 {
			f.Note("unchanged for", inspect.Span(t.unchanged))
		}
		if !t.TwoPhase() {
			f.Note("times out", inspect.Moment(t.Deadline()))
		}

		if t.Confidence == inspect.Confirmed {
			f.Severity = inspect.Critical
		} else {
			f.Settle = "A live writer with nothing to write looks the same. Ask Flink with --flink, or watch for longer with --observe."
		}
		if f.Severity == inspect.Info && !a.gates(t.Name.Prefix) {
			f.Note("critical from", inspect.Span(t.FailAfter)+" (--max-age)")
		}
		if t.Sink != nil && t.leftBehind == "" { // no restore ends one that the job has passed
			a.adviseDeploy(t.Sink, f)
		}
	}),
}
