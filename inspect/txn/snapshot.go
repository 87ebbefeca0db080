// Package txn judges the open transactions of a cluster, and the Flink jobs
// behind them. A [Snapshot] holds what the brokers said, [Assess] reaches a
// verdict on each transaction, and [Checks] words the verdicts as findings.
package txn

import (
	"math"
	"slices"
	"time"

	"example.com/fkinspect/inspect"
)

// A Snapshot is what the brokers said about their transactions.
type Snapshot struct {
	Query
	ClusterID string
	// Samples holds the scan, then the later looks at whatever it left unsettled.
	Samples []Sample
	Orphans []Orphan
	// Bounds covers the partitions that hold an open transaction.
	Bounds map[inspect.Partition]inspect.Bounds
	// Commits holds each group's offsets on the topics that are in trouble. It
	// is nil if they were not read.
	Commits map[string]map[inspect.Partition]int64
	// Pending names the groups whose offsets a troubled transaction on
	// __consumer_offsets has yet to commit.
	Pending map[Writer][]string
	// Unread holds the gaps that bear on the transactions themselves, and not just on their readers.
	Unread []inspect.Gap
	// ACLsUnread reports that the cluster has an authorizer whose ACLs could not be read.
	ACLsUnread bool

	// Census is nil unless the query lists prefixes.
	Census *Census
	// Brokers holds the settings that could be read, for such a query.
	Brokers []BrokerLimits
	// LastWrites holds the latest timestamp of each producer under the queried
	// prefixes that the queried topics remember. After a transaction's end, that
	// is the broker's time of its marker. It is nil if they were not read.
	LastWrites map[int64]time.Time
}

// BrokerLimits are one broker's settings for transactions. Zero is unknown.
type BrokerLimits struct {
	Addr           string
	MaxTimeout     time.Duration // transaction.max.timeout.ms
	IDExpiry       time.Duration // transactional.id.expiration.ms
	ProducerExpiry time.Duration // producer.id.expiration.ms
}

// A Sample is one look at the coordinators and the partitions.
type Sample struct {
	// At is by the brokers' clock, where they can tell it.
	At time.Time
	// IDs holds each id that was read, even if its state is [Absent].
	IDs map[string]Entry
	// Writes holds the transactions that partitions have open.
	Writes map[Writer]Write
}

// State is the state of a transactional id at its coordinator.
type State string

// The states of an id. Flink's pre-commit leaves a transaction Ongoing.
const (
	Absent            State = ""
	Empty             State = "Empty"
	Ongoing           State = "Ongoing"
	PrepareCommit     State = "PrepareCommit"
	PrepareAbort      State = "PrepareAbort"
	PrepareEpochFence State = "PrepareEpochFence"
	CompleteCommit    State = "CompleteCommit"
	CompleteAbort     State = "CompleteAbort"
)

// Open reports whether a transaction in this state can still block a partition.
func (s State) Open() bool { return s == Ongoing || s.Preparing() }

// Preparing reports whether the outcome is decided and its markers are still to be written.
func (s State) Preparing() bool {
	return s == PrepareCommit || s == PrepareAbort || s == PrepareEpochFence
}

func (s State) aborted() bool { return s == PrepareAbort || s == CompleteAbort }

// Committed reports whether the decision was to commit, whether or not its markers are written.
func (s State) Committed() bool { return s == PrepareCommit || s == CompleteCommit }

// Used reports whether the id's latest transaction is in progress or committed.
func (s State) Used() bool { return s == Ongoing || s.Committed() }

// An Entry is what a coordinator knows of one transactional id.
type Entry struct {
	ID         string
	State      State
	ProducerID int64
	Epoch      int16
	Timeout    time.Duration
	// Start is the time of the latest transaction's first write, by the broker's
	// clock. It is zero for an Empty id, where Kafka 3.9 keeps a stale one.
	Start time.Time
	// Partitions lists those that still await a marker, in order.
	Partitions []inspect.Partition
}

// TwoPhase reports whether an outside coordinator decides the outcome (KIP-939).
// Such a transaction never times out.
func (e Entry) TwoPhase() bool { return e.Timeout == math.MaxInt32*time.Millisecond }

// Deadline returns when the broker aborts the transaction, if it is still Ongoing.
func (e Entry) Deadline() time.Time { return e.Start.Add(e.Timeout) }

// Holds reports whether the id has a transaction open that will end with a marker on the partition.
func (e Entry) Holds(p inspect.Partition) bool {
	_, listed := slices.BinarySearchFunc(e.Partitions, p, inspect.Partition.Compare)
	return listed && e.State.Open()
}

// Same reports whether both entries show one transaction in one state.
func (e Entry) Same(other Entry) bool {
	return e.State == other.State && e.ProducerID == other.ProducerID && e.Epoch == other.Epoch && e.Start.Equal(other.Start)
}

// A Writer is one producer on one partition.
type Writer struct {
	ProducerID int64
	Partition  inspect.Partition
}

// A Write is a transaction that a partition's leader holds open.
type Write struct {
	Writer
	Epoch            int16
	CoordinatorEpoch int32
	StartOffset      int64
	LastSequence     int32
	LastTimestamp    int64 // in milliseconds, by the producer's choice
}

// An Orphan is a transaction that a partition held open both before and after
// the coordinators were asked, and that none of them claimed in between.
type Orphan struct {
	Write
	// Owner is the id that has this producer id. Its state is [Absent] if no id was found.
	Owner Entry
	Doubt Doubt
}

// Doubt says what keeps an [Orphan] from being a proven hang.
type Doubt string

// The doubts, worded to follow "cannot tell whether it hangs:".
const (
	Proven           Doubt = ""
	DoubtLeader      Doubt = "the partition's leader moved or did not answer"
	DoubtCoordinator Doubt = "a transaction coordinator moved or did not answer"
	DoubtHidden      Doubt = "ACLs hide transactional ids, and one of them may own it"
	// DoubtDenyRule is given only when the rest of the proof holds.
	DoubtDenyRule Doubt = "a DENY rule may hide its id, and ruling that out needs Describe on the cluster"
)
