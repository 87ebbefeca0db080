package job

import (
	"slices"
	"time"
)

// Owners says which job writes under which transactional id prefix. REST does
// not reveal a prefix, so each comes from the job's checkpoint or from the user.
type Owners struct {
	byPrefix map[string]*Job
	// Unplaced holds the jobs that may still commit, under prefixes that are not all known.
	Unplaced []Unplaced
}

// An Unplaced is a job, and why its prefixes are unknown.
type Unplaced struct {
	*Job
	Why string
}

// Add records prefixes of a job. One that may still commit outranks those that
// have ended, and otherwise the later one does.
func (o *Owners) Add(j *Job, prefixes ...string) {
	if o.byPrefix == nil {
		o.byPrefix = map[string]*Job{}
	}
	for _, prefix := range prefixes {
		if rival := o.byPrefix[prefix]; rival == nil || rival.State.Ended() && (!j.State.Ended() || j.Since.After(rival.Since)) {
			o.byPrefix[prefix] = j
		}
	}
}

// Of returns the job behind a prefix, or nil if that is unknown. A job that has
// ended does not count while an unplaced one may be its successor.
func (o *Owners) Of(prefix string) *Job {
	if o == nil {
		return nil
	}
	j := o.byPrefix[prefix]
	if j != nil && j.State.Ended() && len(o.Unplaced) > 0 {
		return nil
	}
	return j
}

// MayWriteTransactions is false only for a job whose graph is known, and has
// no sink that commits as a KafkaSink does.
func (j *Job) MayWriteTransactions() bool {
	return len(j.Operators) == 0 || slices.ContainsFunc(j.Operators, (*Operator).Committer)
}

// Pace is the time from one checkpoint to the next by the job's settings, or zero if it takes none.
func (j *Job) Pace() time.Duration {
	if !j.checkpointing() {
		return 0
	}
	c := j.Checkpoints
	if c.Last == nil {
		return max(c.Interval, c.MinPause)
	}
	return max(c.Interval, c.MinPause+c.Last.Took)
}

// Standing words the job's state, and its last checkpoint if that is known.
func (j *Job) Standing() string {
	standing := j.Label() + " is " + string(j.State)
	switch c := j.Checkpoints; {
	case c == nil, j.State.Ended():
		return standing
	case c.Last != nil:
		return standing + ", and last completed a checkpoint " + j.ago(c.Last.Ended())
	case c.Interval == 0:
		return standing + ", with checkpoints switched off"
	}
	return standing + ", and has never completed a checkpoint"
}
