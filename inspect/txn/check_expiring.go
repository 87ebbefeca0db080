package txn

import (
	"fmt"

	"example.com/fkinspect/inspect"
)

// expiringCheck reports a transaction that the broker is about to abort. It
// must not flag one in a Prepare state or a two-phase one, as neither times out.
var expiringCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "txn-expiring",
		Article: "transaction-timeout",
		Finds:   "A transaction has used 80% of its timeout, after which the broker aborts it.",
	},
	Judge: eachTransaction((*Transaction).Expiring, func(a *Assessment, t *Transaction, f *inspect.Finding) {
		f.Confidence = inspect.Confirmed
		if left := t.Timeout - t.Age; left > 0 {
			f.Summary = fmt.Sprintf("The broker will abort %s in %s, at %s.", t.ID, inspect.Span(left), inspect.Moment(t.Deadline()))
		} else {
			f.Summary = fmt.Sprintf("The broker may abort %s at any moment: it timed out %s ago.", t.ID, inspect.Span(-left))
		}
		if t.Sink != nil || isLegacy(t.ID) {
			f.Severity = inspect.Critical
			f.Summary += " If a completed checkpoint has promised its records, they are then lost, and Flink will not write them again."
		} else {
			f.Severity = inspect.Warning
			f.Summary += " Its records are then discarded, and its producer is fenced."
		}
		f.Note("timeout", inspect.Span(t.Timeout))
		if records := a.recordsAtMost(t); records > 0 {
			f.Note("records at stake", "at most "+fmt.Sprint(records))
		}
		f.Next = lookAgain(f)
		if a.upgrades(t.Name.Prefix) {
			a.adviseDeploy(t.Sink, f)
		}
	}),
}

// recordsAtMost counts the offsets from the transaction's first record to the
// end of each of its partitions. It returns 0 if any of them was not read.
func (a *Assessment) recordsAtMost(t *Transaction) int64 {
	var total int64
	for _, w := range t.writers() {
		write, written := a.Samples[0].Writes[w]
		bounds, read := a.Bounds[w.Partition]
		if !read || !written {
			return 0
		}
		total += bounds.End - write.StartOffset
	}
	return total
}
