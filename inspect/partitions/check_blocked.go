package partitions

import (
	"fmt"

	"example.com/fkinspect/inspect"
)

// blockedCheck reports a partition that an unhealthy transaction holds, as
// severely and as surely as the transaction's own finding. It must not flag the
// open transaction of a healthy writer, or a group that has read past the
// transaction and so is not read_committed.
var blockedCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "partition-blocked",
		Article: "consumer-lag",
		Finds:   "An unhealthy transaction keeps the group from the end of a partition.",
	},
	Judge: eachPlace(func(p *place) bool { return p.blocker() != nil }, func(p *place, f *inspect.Finding) {
		cause := p.blocker()
		culprit := "transaction " + cause.Subject.TransactionalID
		if cause.Subject.TransactionalID == "" {
			culprit = fmt.Sprintf("a transaction of producer %d", *cause.Subject.ProducerID)
		}
		f.Severity, f.Confidence = cause.Severity, cause.Confidence
		if cause.Confidence == inspect.Suspected {
			f.Settle = "Its writer may be alive. 'fkinspect txn' can watch it for longer, or ask its Flink job."
		}
		f.Subject.TransactionalID, f.Subject.Prefix, f.Subject.ProducerID = cause.Subject.TransactionalID, cause.Subject.Prefix, cause.Subject.ProducerID
		f.Problem = cause.Check + " " + cause.Problem
		f.Summary = fmt.Sprintf("Group %s cannot read %s past offset %d, because %s is still open there.",
			p.reader.Name, p.Partition, p.Bounds.ReadableEnd(), culprit)
		f.Blocked = []inspect.BlockedPartition{{Partition: p.Partition, Withheld: new(p.Bounds.Withheld())}}
		f.Note(cause.Check, cause.Summary)
		f.Next = []string{"txn", "--topic", p.Topic}
	}),
}

func (p *place) blocker() *inspect.Finding {
	if p.Bounds.Withheld() == 0 || p.Committed > p.Bounds.ReadableEnd() {
		return nil
	}
	return p.reader.snapshot.Blockers[p.Partition]
}
