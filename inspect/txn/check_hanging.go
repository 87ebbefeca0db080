package txn

import (
	"fmt"

	"example.com/fkinspect/inspect"
)

// hangingCheck reports proven hangs, however young. It must not flag a
// transaction that began or ended during the scan, one whose coordinator is
// moving, or one whose id is hidden by ACLs; the collector's proof rules those
// out. Record timestamps play no part, since the producer chooses them.
var hangingCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "txn-hanging",
		Article: "hanging-transaction",
		Finds:   "A partition holds a transaction open, and no coordinator does.",
	},
	Judge: func(a *Assessment) []inspect.Finding {
		var findings []inspect.Finding
		for _, o := range a.Orphans {
			if o.Doubt == Proven {
				findings = append(findings, a.hangFinding(o))
			}
		}
		return findings
	},
}

func (a *Assessment) hangFinding(o Orphan) inspect.Finding {
	f := a.findingOn(o.Owner.ID, o.ProducerID, []Writer{o.Writer})
	f.Severity, f.Confidence, f.Problem = inspect.Critical, inspect.Confirmed, "producer "+fmt.Sprint(o.ProducerID)

	who, coordinator := "Producer "+fmt.Sprint(o.ProducerID), "no transactional id has this producer id"
	if o.Owner.State != Absent {
		who, coordinator = o.Owner.ID, fmt.Sprintf("%s at epoch %d, without this partition", o.Owner.State, o.Owner.Epoch)
	}
	f.Summary = fmt.Sprintf("%s left a transaction open on %s partition %d that no coordinator knows of. It will never time out.",
		who, o.Partition.Topic, o.Partition.Number)
	if pending := a.Pending[o.Writer]; len(pending) > 0 {
		f.Subject.Group = pending[0]
		f.Summary += fmt.Sprintf(" Consumers of group %s cannot fetch their committed offsets.", inspect.Some(pending, 3))
	}

	f.Note("producer id", fmt.Sprint(o.ProducerID))
	f.Note("epoch", fmt.Sprint(o.Epoch))
	f.Note("first offset", fmt.Sprint(o.StartOffset))
	f.Note("coordinator", coordinator)
	if bounds, read := a.Bounds[o.Partition]; read && o.StartOffset < bounds.Start {
		f.Note("log start", fmt.Sprint(bounds.Start)+", so deleting records did not end it")
	}
	f.Next = []string{"abort", "--topic", o.Partition.Topic, "--partition", fmt.Sprint(o.Partition.Number), "--dry-run"}
	return f
}
