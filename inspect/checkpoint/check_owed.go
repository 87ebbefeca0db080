package checkpoint

import (
	"fmt"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

// OwedCheck is the id of the check whose findings a commit resolves.
const OwedCheck = "checkpoint-owed"

// owedCheck reports a promised transaction that is still open. It must not flag
// a later transaction under a pooled id, which has another epoch, nor the
// newest checkpoint of a running job, whose commit the collector waits for.
var owedCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      OwedCheck,
		Article: "owed-transaction",
		Finds:   "A transaction that the checkpoint has promised is still open, and will time out.",
	},
	Judge: eachWith(Owed, func(s *Snapshot, t Transaction, e txn.Entry, f *inspect.Finding) {
		f.Summary = fmt.Sprintf("%s is still open, and %s has promised its records.", t.ID, s)
		if deadline := e.Deadline(); !e.TwoPhase() {
			f.Summary += fmt.Sprintf(" They are lost unless it is committed by %s, in %s.",
				inspect.Moment(deadline), inspect.Span(max(0, deadline.Sub(s.At))))
			f.Note("deadline", inspect.Moment(deadline))
		}
		if s.Savepoint {
			f.Severity = inspect.Warning // a job that runs on commits it at its next checkpoint
		}
		if len(e.Partitions) > 0 {
			f.Subject.Topic, f.Subject.Partition = e.Partitions[0].Topic, &e.Partitions[0].Number
		}
		f.Next = []string{"commit", "--checkpoint", s.Path, "--dry-run"}
	}),
}
