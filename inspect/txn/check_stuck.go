package txn

import (
	"fmt"

	"example.com/fkinspect/inspect"
)

// stuckCheck reports a transaction that stays in a Prepare state. It must not
// flag a producer that commits so often that every sample catches it there:
// each of those commits has a start time of its own.
var stuckCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "txn-stuck",
		Article: "stuck-prepare",
		Finds:   "A transaction stays in PrepareCommit or PrepareAbort, because its markers cannot be written.",
	},
	Judge: eachTransaction(hasVerdict(Stuck), func(_ *Assessment, t *Transaction, f *inspect.Finding) {
		f.Severity = inspect.Critical
		f.Summary = fmt.Sprintf("%s is stuck in %s. Its outcome is decided, but its coordinator cannot write the markers, and it will never time out.",
			t.ID, t.State)
		if t.unchanged > 0 {
			f.Note("unchanged for", inspect.Span(t.unchanged))
		}
		if t.Confidence == inspect.Suspected {
			f.Settle = "A healthy commit passes through this state too. Watch it for a second or more, with --observe."
		}
		f.Next = lookAgain(f)
	}),
}
