package job

import (
	"slices"
	"strings"
	"time"
)

// Checkpoints is a job's checkpoint settings and history.
type Checkpoints struct {
	// Interval is zero if the job takes no periodic checkpoints, and Timeout if they never expire.
	Interval, MinPause, Timeout time.Duration
	// Failed counts since the job was submitted. It includes those that could
	// not begin, which History leaves out.
	Failed int
	// History holds the most recent, newest first. Flink keeps ten by default.
	History []Checkpoint
	// Each of these is nil if there has been none.
	Last, Savepoint, Restored *Checkpoint
	// Holdup says where the checkpoint of [Job.Troubled] got stuck. It is nil if that is unknown.
	Holdup *Holdup
}

// A Checkpoint is one attempt at a checkpoint or a savepoint.
type Checkpoint struct {
	ID        int64
	Status    Status
	Savepoint bool
	Began     time.Time
	Took      time.Duration
	Size      int64  // of the whole state, not of the increment
	Path      string // empty unless it can be restored from storage
	// Reason is Flink's reason for a failure, without the causes that may follow it.
	Reason string
}

// Status is how a checkpoint stands.
type Status string

// The statuses of a checkpoint.
const (
	InProgress Status = "IN_PROGRESS"
	Completed  Status = "COMPLETED"
	Aborted    Status = "FAILED"
)

// A Holdup is the first operator with subtasks that did not acknowledge a
// checkpoint. All after it wait for its barriers.
type Holdup struct {
	Operator *Operator
	Subtasks []Phases
}

// Phases is what one subtask spent on a checkpoint that it did not finish.
type Phases struct {
	Subtask int32
	// A subtask reports its times only once it learns that the checkpoint was given up.
	Reported                      bool
	Delay, Alignment, Sync, Async time.Duration
}

// Ended returns when the checkpoint completed or failed.
func (c Checkpoint) Ended() time.Time { return c.Began.Add(c.Took) }

// Expired reports whether the checkpoint ran out of time.
func (c Checkpoint) Expired() bool { return strings.Contains(c.Reason, "expired") }

// incidental holds parts of the reasons for which a checkpoint is dropped
// through no fault of its own (see CheckpointFailureReason).
var incidental = []string{
	"Coordinator is suspending", "CheckpointCoordinator shutdown", "subsumed", "task is closing", "not ready",
	"Not all required tasks", "The job has failed", "FailoverRegion is restarting", "Task has failed",
}

func (c Checkpoint) faulty() bool {
	return c.Status == Aborted && !c.Savepoint &&
		!slices.ContainsFunc(incidental, func(part string) bool { return strings.Contains(c.Reason, part) })
}

// failures returns the faulty checkpoints in the history, newest first, and how
// many of them came after the last that completed.
func (c *Checkpoints) failures() (all []Checkpoint, inARow int) {
	for _, attempt := range c.History {
		if attempt.faulty() {
			all = append(all, attempt)
			if c.Last == nil || attempt.ID > c.Last.ID {
				inARow++
			}
		}
	}
	return all, inARow
}

// Restorable returns the newest checkpoint or savepoint that the job took or
// was restored from, or nil if none has a path.
func (c *Checkpoints) Restorable() *Checkpoint {
	var newest *Checkpoint
	for _, candidate := range []*Checkpoint{c.Last, c.Savepoint, c.Restored} {
		if candidate != nil && candidate.Path != "" && (newest == nil || candidate.ID > newest.ID) {
			newest = candidate
		}
	}
	return newest
}

// CompletedSince reports whether a checkpoint that began after t has completed.
func (j *Job) CompletedSince(t time.Time) bool {
	return j.Checkpoints != nil && j.Checkpoints.Last != nil && j.Checkpoints.Last.Began.After(t)
}
