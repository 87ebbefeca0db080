package checkpoint

import (
	"fmt"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

// expiredCheck reports a promised transaction whose id the cluster has
// forgotten. It must not flag an id that an ACL hides or whose coordinator did
// not answer. A checkpoint names no cluster, so an id that belongs to another
// one looks the same.
var expiredCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "checkpoint-txn-expired",
		Article: "transactional-id-expired",
		Finds:   "The cluster has forgotten a transactional id in the checkpoint, so every restore from it fails.",
	},
	Judge: eachWith(Expired, func(s *Snapshot, t Transaction, e txn.Entry, f *inspect.Finding) {
		if e.State == txn.Absent {
			f.Summary = fmt.Sprintf("This cluster has no transactional id %s.", t.ID)
		} else {
			f.Summary = fmt.Sprintf("%s now has producer id %d at epoch %d, and not producer id %d.", t.ID, e.ProducerID, e.Epoch, t.ProducerID)
		}
		f.Summary += fmt.Sprintf(" Every restore from %s against it will fail.", s)
		f.Suspect("A checkpoint does not name its cluster. This is certain if the job's sink writes to this one.")
	}),
}
