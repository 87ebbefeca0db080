package checkpoint

import (
	"slices"
	"time"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

// A Snapshot is a checkpoint, and what a cluster says of the things in it.
type Snapshot struct {
	*Checkpoint
	At time.Time
	// IDs and Bounds lack whatever could not be read.
	IDs    map[string]txn.Entry
	Bounds map[inspect.Partition]inspect.Bounds
	// Missing holds the partitions that the cluster does not have.
	Missing map[inspect.Partition]bool
}

// A Fate is what has become of a promised transaction.
type Fate string

// The fates.
const (
	Owed      Fate = "owed" // still open
	Committed Fate = "committed"
	Aborted   Fate = "aborted"
	Expired   Fate = "expired" // the cluster no longer has the id with this producer id
	Unwritten Fate = "empty"   // nothing was ever written in it
	Erased    Fate = "unknown" // the id has been initialised again, which erased the outcome
	Unread    Fate = "unread"
)

// FateAmong tells what became of the transaction from what the coordinators say of its id.
//
// An epoch rises by one when the broker aborts, when a transaction of version 2
// ends, and when an idle id is initialised. It rises by two when an open one is.
// Only one step up can still be told apart.
func (t Transaction) FateAmong(ids map[string]txn.Entry) Fate {
	e, read := ids[t.ID]
	switch steps := int(e.Epoch) - int(t.Epoch); {
	case !read:
		return Unread
	case e.State == txn.Absent || e.ProducerID != t.ProducerID || steps < 0:
		return Expired
	case steps > 1:
		return Erased
	case e.State.Committed():
		return Committed
	case e.State == txn.CompleteAbort || e.State.Preparing():
		return Aborted
	case steps == 1:
		return Erased
	case e.State == txn.Ongoing:
		return Owed
	}
	return Unwritten
}

// Holds reports whether the checkpoint has promised this very transaction. Every
// cluster counts producer ids from zero, so the id must match too, unless it is
// "" because a hang has none.
func (c *Checkpoint) Holds(id string, producerID int64, epoch int16) bool {
	return slices.ContainsFunc(c.Transactions, func(t Transaction) bool {
		return t.ProducerID == producerID && t.Epoch == epoch && (id == "" || t.ID == id)
	})
}

// TimeLeft returns how long it is until the first owed transaction times out, and false if none is owed.
func (s *Snapshot) TimeLeft() (left time.Duration, owing bool) {
	for _, t := range s.whose(Owed) {
		if until := max(0, s.IDs[t.ID].Deadline().Sub(s.At)); !owing || until < left {
			left, owing = until, true
		}
	}
	return left, owing
}

// whose returns the transactions that have this fate.
func (s *Snapshot) whose(fate Fate) []Transaction {
	return slices.DeleteFunc(slices.Clone(s.Transactions), func(t Transaction) bool { return t.FateAmong(s.IDs) != fate })
}

// Judged returns the checkpoint with the fate of each transaction filled in.
func (s *Snapshot) Judged() *Checkpoint {
	judged := *s.Checkpoint
	judged.Transactions = slices.Clone(s.Transactions)
	for i, t := range judged.Transactions {
		judged.Transactions[i].Fate = t.FateAmong(s.IDs)
	}
	return &judged
}

// Erasures returns a gap for the transactions whose outcome Kafka no longer has.
func (s *Snapshot) Erasures() []inspect.Gap {
	var ids []string
	for _, t := range s.whose(Erased) {
		ids = append(ids, t.ID)
	}
	if ids == nil {
		return nil
	}
	return []inspect.Gap{{
		Reason: inspect.Unsupported,
		Scope:  "transactional id " + inspect.Some(ids, 5),
		Detail: "the outcome is unknown: the id has been initialised again, and Kafka keeps only its latest state. " +
			"A job that ran on or was restored committed it first; one that started without this state aborted it",
	}}
}
