// Package partitions judges whether consumer groups read all their partitions,
// and keep up. Flink's groups have no members and commit once a checkpoint, and
// its records carry event times, so neither offsets nor timestamps can be taken
// at face value.
package partitions

import (
	"time"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/job"
)

// A Query says which groups to judge, and how patiently.
type Query struct {
	// Groups names the groups. Without any, all are judged.
	Groups []string
	// Topics limits the run to these topics, which every named group should be reading.
	Topics []string
	// MaxLag is how long a record may wait for its reader.
	MaxLag time.Duration
	// DiscoveryInterval is how long a new partition may wait for its reader.
	DiscoveryInterval time.Duration
	// MaxAge is the age at which a transaction is trouble. Zero leaves that to the scan.
	MaxAge time.Duration
	// Observe is the longest wait for later commits.
	Observe time.Duration
	// Splits holds the partitions that a checkpoint of the group's job knows, and
	// AllSplits says that it was read whole and that no later one is known.
	Splits    map[inspect.Partition]bool
	AllSplits bool
	// Reading is what the group's job says that it reads. It may be nil.
	Reading *job.Reading
	// Jobs is for a run over all groups. Each group in it is judged as if it alone
	// were named, with this reading, which may be nil.
	Jobs map[string]*job.Reading
}

// knows reports whether the job's checkpoint or the job itself has a split for the partition.
func (q Query) knows(p inspect.Partition) bool {
	_, reads := q.Reading.Split(p)
	return reads || q.Splits[p]
}

// A Snapshot is where groups stand in their partitions.
type Snapshot struct {
	Query
	Now    time.Time
	Groups []*Group
	// Retention covers the topics that have a backlog.
	Retention map[string]Retention
	// Recent counts the offsets written in the last [RecentTraffic], on the topics that could be skewed.
	Recent map[inspect.Partition]int64
	// Blockers holds the worst finding about a transaction that is open on each partition.
	Blockers map[inspect.Partition]*inspect.Finding

	// Watched is how long the groups in doubt were watched, from Now on.
	Watched time.Duration
	// Delays says how old the newest record was that a partition received meanwhile.
	Delays map[inspect.Partition]time.Duration
}

// A Group is one consumer group.
type Group struct {
	Name string
	// HasMembers is read for a named group only if it is in doubt.
	HasMembers bool
	// Positions covers every partition of the group's topics, in order.
	Positions []*Position
}

// NoCommit is the offset of a partition on which a group has committed nothing.
const NoCommit = -1

// A Position is where a group stands in one partition.
type Position struct {
	inspect.Partition
	// Bounds is nil if the partition could not be read.
	Bounds    *inspect.Bounds
	Committed int64
	Backlog   Backlog

	// The rest is read only for a group in doubt.

	// Passed is the newest time among the last few offsets before the commit.
	Passed time.Time
	// History holds the last [HistoryDepth] commits, oldest first.
	History []Commit
	// Later holds each new offset that was committed while the group was watched.
	Later []int64
}

// From returns the first offset that the group has yet to read and still can.
func (p *Position) From() int64 { return max(p.Committed, p.Bounds.Start) }

// HistoryDepth is enough commits for three intervals, whose median survives one restart.
const HistoryDepth = 4

// A Commit is one entry of __consumer_offsets.
type Commit struct {
	At     time.Time
	Offset int64
}

// A Backlog is what a read_committed reader can still read from some offset on.
// Markers, aborted records and all behind an open transaction are not part of it.
type Backlog struct {
	Records   int64
	Exactness inspect.Exactness
	// End is the offset whose commit would clear it.
	End int64
	// Bytes estimates how much of the log it takes up.
	Bytes int64

	// Found says that a record was read, and the fields below describe the first.
	Found         bool
	Transactional bool
	// Timestamp is zero if the record has none.
	Timestamp time.Time
	// Released is when it became readable, by the broker's clock: its
	// LogAppendTime, or the time of its commit marker. It is zero if neither is known.
	Released time.Time
	// Stamped is the newer of the first two timestamps that are not in the
	// future, so that one stray record does not date the backlog.
	Stamped time.Time
}

// Retention says when a topic deletes records. Zero is no limit.
type Retention struct {
	Age   time.Duration
	Bytes int64 // of each partition
}
