// Package watermark judges the event time of a source's partitions: which one
// holds Flink's watermark back, why, and which settings would help. Kafka does
// not know a job's settings, so the verdicts say what would happen without them.
package watermark

import (
	"time"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/job"
	"example.com/fkinspect/inspect/partitions"
)

// A Query describes the source, as far as the user knows it.
type Query struct {
	// Topics are those of one source. Without any, they are the group's.
	Topics []string
	// Group, if set, makes each partition count only as far as the job has read.
	Group string
	Clock Clock
	// IdleAfter is how far a partition may trail the others.
	IdleAfter time.Duration
	// Sample is the number of records to read from each partition. Zero is [DefaultSample],
	// or fewer if the records are large.
	Sample int64
	// Observe is the longest wait for a quiet partition to show life.
	Observe time.Duration

	// The job's own settings, each zero or nil if not given.
	Idleness       time.Duration
	OutOfOrderness *time.Duration
	Parallelism    int
	// Reading is what the running job says of its watermarks. It may be nil.
	Reading *job.Reading
}

// DefaultSample is the number of records that are read from each partition by default.
const DefaultSample = 1000

// A Snapshot is the event time of a source's partitions.
type Snapshot struct {
	Query
	Now    time.Time
	Splits []*Split // in order
	// Watched is how long the partitions in doubt were watched, from Now on.
	Watched time.Duration
}

// A Split is one partition of the source.
type Split struct {
	inspect.Partition
	// Bounds is nil if the partition could not be read.
	Bounds *inspect.Bounds
	// Committed is [partitions.NoCommit] without a group, too.
	Committed int64
	// Backlog is what the group has yet to read.
	Backlog partitions.Backlog
	// Sample covers the last records before the backlog, or before the end of the log.
	Sample Sample
	// Unread is a record of the backlog that is far in the future, if one was found.
	Unread *Stamp

	// Written says that the log grew while it was watched, and Arrived is the
	// latest event time that became readable meanwhile.
	Written bool
	Arrived time.Time
	// Blocked says that an unhealthy transaction is open on it.
	Blocked bool
}
