package checkpoint

import (
	"fmt"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

// lostCheck reports a promised transaction that was aborted. It must not flag
// one that was committed under transaction version 2, which raises the epoch
// just as an abort does, nor one whose outcome has been erased.
var lostCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "checkpoint-txn-lost",
		Article: "owed-transaction",
		Finds:   "A transaction that the checkpoint has promised was aborted, so a restore from it loses records.",
	},
	Judge: eachWith(Aborted, func(s *Snapshot, t Transaction, e txn.Entry, f *inspect.Finding) {
		f.Summary = fmt.Sprintf("%s was aborted after %s had promised its records. A job restored from it will carry on without them.", t.ID, s)
		f.Note("state", fmt.Sprintf("%s at epoch %d", e.State, e.Epoch))
		f.Note("began", inspect.Moment(e.Start))
		f.Note("timeout", inspect.Span(e.Timeout))
		// A pooled id that is committed, used again and then aborted by its own job looks the same.
		if s.Pools(f.Subject.Prefix) && e.Epoch > t.Epoch {
			f.Suspect("Pooled ids are reused. If it began after the checkpoint was taken, a later transaction was aborted, and nothing is lost.")
		}
	}),
}
