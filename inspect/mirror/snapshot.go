// Package mirror judges whether a standby cluster could take over from its
// primary, and says where a job must start there.
//
// Offsets cannot be compared between the two: markers, retention and duplicates
// shift them. Records can, because a replicator keeps timestamp, key and value.
// MirrorMaker's own topics only shorten a search, break ties and show the past.
package mirror

import (
	"slices"
	"strings"
	"time"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
)

// DefaultMaxLag is how long a record may wait to be copied.
const DefaultMaxLag = time.Minute

// A Query says what to compare, and how strictly.
type Query struct {
	// Topics limits the check to these topics, by their names on the primary.
	Topics []string
	// Groups and Checkpoint hold the positions to translate.
	Groups     []string
	Checkpoint *checkpoint.Checkpoint

	MaxLag time.Duration
	// Strict says that the user chose MaxLag, so it holds even for records that
	// wait behind a healthy transaction.
	Strict bool
	// Drain makes any lag a finding, as in a planned cutover.
	Drain bool
	// Observe is the longest wait to see whether the mirror moves.
	Observe time.Duration

	Naming
	// OffsetsTopic and StatusTopic name Connect's topics on the standby. By default they are looked for.
	OffsetsTopic, StatusTopic string
}

// Covers reports whether the query asks about a topic of the primary.
func (q Query) Covers(topic string) bool {
	return len(q.Topics) == 0 || slices.Contains(q.Topics, topic)
}

// A Snapshot is what the two clusters hold.
type Snapshot struct {
	Query
	At time.Time
	// PrimaryDown says that all of it comes from the standby.
	PrimaryDown bool
	Ledger      Ledger
	Mirrored    []*Topic
	// Unmirrored lists the primary's topics that have no copy.
	Unmirrored []Pair
	// StandbyHides says that ACLs hide some of the standby's topics.
	StandbyHides bool
	Positions    []*Position
	// StandbyCommits holds the offsets on the standby of each group that could be read.
	StandbyCommits map[string]map[inspect.Partition]int64
	// StandbyFindings are about transactions that block the standby's topics.
	StandbyFindings []inspect.Finding
}

// Copies lists the partitions of all topics, in order.
func (s *Snapshot) Copies() []*Copy {
	var copies []*Copy
	for _, t := range s.Mirrored {
		copies = append(copies, t.Copies...)
	}
	return copies
}

// A Topic is a topic of the primary and its copy on the standby.
type Topic struct {
	Pair
	// SourceSettings and TargetSettings are nil if they could not be read.
	SourceSettings, TargetSettings Settings
	Copies                         []*Copy
}

// Unrelated reports whether a topic that was paired by its name alone turned out to share no record with the primary's.
func (t *Topic) Unrelated() bool {
	written := false
	for _, c := range t.Copies {
		if c.Source == nil || c.Target == nil || len(c.Syncs) > 0 || c.Last != nil && !c.Unmatched {
			return false
		}
		written = written || c.Source.End > 0 || c.Target.End > 0
	}
	return t.Presumed && !t.Named && written
}

// Diverged reports whether some partition's copy ends with a record that its source, which is not empty, lacks.
func (t *Topic) Diverged() bool {
	return slices.ContainsFunc(t.Copies, func(c *Copy) bool { return c.Unmatched && c.Source.Start < c.Source.End })
}

// Settings holds a topic's [ComparedSettings].
type Settings map[string]string

// Compacted reports whether a record may vanish from the middle of the log.
func (s Settings) Compacted() bool { return strings.Contains(s["cleanup.policy"], "compact") }

// A Copy is one partition of the primary, and what the standby has of it.
type Copy struct {
	inspect.Partition
	Of *Topic
	// Absent says that the standby's topic lacks this partition.
	Absent bool

	// Flushed is the last source offset that MirrorMaker has recorded as copied,
	// which it does once a minute. Syncs is in the order of writing; see [Copy.SetSyncs].
	Flushed *int64
	Syncs   []Sync
	// Truncated says that the target's log has started over, so older offsets on it mean nothing.
	Truncated bool

	Sample
	// Before is the first sample if the partition was watched, which was for Watched.
	Before  *Sample
	Watched time.Duration

	Head Head
	// Uncommitted is proof that the mirror reads uncommitted records, or nil.
	Uncommitted *Uncommitted
	// Blocker is the worst finding about a transaction that is open on the source.
	Blocker *inspect.Finding
}

// TargetPartition names the partition on the standby.
func (c *Copy) TargetPartition() inspect.Partition {
	return inspect.Partition{Topic: c.Of.Target, Number: c.Number}
}

// A Sample is one look at both logs. The target is read first, so whatever it holds is in the source's bounds.
type Sample struct {
	At time.Time
	// Source and Target are nil if they could not be read.
	Source, Target *inspect.Bounds
	// Last is the target's last committed record, or nil if it has none.
	Last *Record
	// Backlog is what follows Last in the source, or nil if that is not known.
	Backlog *Backlog
	// Unmatched says that Last was looked for and not found, and Searched that it
	// was looked for everywhere that it could be.
	Unmatched, Searched bool
	// Recopying says that records after Last may be on the target already, from before a crash.
	Recopying bool
}

// A Head is the source's first committed record, and what became of it.
type Head struct {
	*Record
	// Copy is the offset of its copy, if that was found.
	Copy *int64
	// Skipped says that it is not on the target, and that the target's retention is not why.
	Skipped bool
	// Resumed is the source offset at which the copy begins instead, if that was found.
	Resumed *int64
}

// Uncommitted names a source record that the mirror copied though it was not committed.
type Uncommitted struct {
	Offset  int64
	Aborted bool // else its transaction is still open
}

// A Record is a record without its content.
type Record struct {
	Offset int64
	Millis int64  // its timestamp; negative if it has none
	Digest uint64 // of key and value. Headers are left out, because tracing adds some
	// Restamped says that the broker replaced its timestamp (LogAppendTime).
	Restamped bool

	Transactional bool
	ProducerID    int64
	Epoch         int16
}

// Time returns the record's timestamp.
func (r Record) Time() time.Time { return time.UnixMilli(r.Millis).UTC() }

// Copies reports whether r, on the target, may be the copy of a source record.
func (r Record) Copies(source Record) bool {
	return r.Digest == source.Digest && (r.Millis == source.Millis || r.Restamped || source.Millis < 0)
}
