// Package job judges Flink jobs by what their REST API says. A [Snapshot] holds
// the replies, and [Checks] words what is wrong with each job.
package job

import (
	"errors"
	"slices"
	"time"

	"example.com/fkinspect/inspect"
)

// A Query says which jobs to judge, and how patiently.
type Query struct {
	// Job is the id or the name of one job. Empty means every job that matters:
	// see [Query.Choose].
	Job string
	// Observe is the longest wait for a second sample of the metrics.
	Observe time.Duration
	// IdleAfter is how long event time may be held back before that fails a run.
	IdleAfter time.Duration
	// Splits asks for the sources' splits even if no verdict here needs them.
	Splits bool
}

// A Snapshot is what one Flink cluster said of itself and its jobs.
type Snapshot struct {
	Query
	URL   string
	Slots *Slots // nil if unread
	// Keys lists the cluster's configuration keys. Values are never kept: they may be secret.
	Keys []string
	// Invented holds those of the keys that are known not to exist. The caller fills it in.
	Invented []Invention
	Jobs     []*Job
}

// Slots counts the slots of all TaskManagers.
type Slots struct{ Total, Free int }

// An Invention is a key that circulates, but that Flink does not have.
type Invention struct {
	Key     string
	Real    string // empty if no key does what this one promises
	Article string
}

// State is the state of a job.
type State string

// The states that checks tell apart. Flink has more.
const (
	Initializing State = "INITIALIZING"
	Created      State = "CREATED"
	Running      State = "RUNNING"
	Failed       State = "FAILED"
	Canceled     State = "CANCELED"
	Finished     State = "FINISHED"
)

// Ended reports whether the state is final. A job in any other may still
// commit, even one that is RESTARTING or SUSPENDED.
func (s State) Ended() bool { return s == Failed || s == Canceled || s == Finished }

// A Job is one job, running or ended.
type Job struct {
	ID, Name string
	State    State
	Batch    bool
	Version  string // of Flink; empty if unread
	// All times are by the JobManager's clock. Since is when it entered its state.
	Now, Submitted, Since time.Time

	// Operators are in topological order.
	Operators []*Operator
	// Checkpoints is nil if they were not read.
	Checkpoints *Checkpoints
	// Failures holds those that Flink remembers, newest first.
	Failures []Failure
}

// Label names the job in a sentence.
func (j *Job) Label() string { return "job " + j.Name }

// A Failure is an exception that restarted or ended a job.
type Failure struct {
	At   time.Time
	Task string // empty for a failure of the JobManager's
	// Trace may hold secrets and records. Only [Failure.Root] is fit to print.
	Trace string
	// Article and Means explain a trace that the knowledge base knows. The caller fills them in.
	Article, Means string
}

// Choose returns the jobs that the query asks about. Without a name, these are
// the jobs that have not ended and those that failed and were not submitted
// again, or else the last to be submitted.
func (q Query) Choose(all []*Job) ([]*Job, error) {
	all = slices.SortedStableFunc(slices.Values(all), func(a, b *Job) int { return b.Submitted.Compare(a.Submitted) })
	var asked, chosen []*Job
	var known []string
	replaced := map[string]bool{}
	for _, j := range all {
		known = append(known, j.Name, j.ID)
		if q.Job != "" && q.Job != j.ID && q.Job != j.Name {
			continue
		}
		asked = append(asked, j)
		if !j.State.Ended() || j.State == Failed && !replaced[j.Name] {
			chosen = append(chosen, j)
		}
		replaced[j.Name] = true
	}
	switch {
	case len(chosen) > 0:
		return chosen, nil
	case len(asked) == 0 && q.Job != "":
		return nil, &inspect.UnknownNameError{Kind: "job", Name: q.Job, Known: inspect.Distinct(known)}
	}
	return asked[:min(1, len(asked))], nil
}

// ChooseOne is [Query.Choose] where the answer must be one job.
func (q Query) ChooseOne(all []*Job) (*Job, error) {
	chosen, err := q.Choose(all)
	if live := slices.DeleteFunc(slices.Clone(chosen), func(j *Job) bool { return j.State.Ended() }); len(live) > 0 {
		chosen = live
	}
	switch {
	case err != nil:
		return nil, err
	case len(chosen) == 0:
		return nil, errors.New("there is no job on that Flink cluster")
	case len(chosen) == 1:
		return chosen[0], nil
	}
	names := make([]string, len(chosen))
	for i, j := range chosen {
		names[i] = j.ID + " (" + j.Name + ")"
	}
	return nil, errors.New("choose one of Flink's jobs with --job: " + inspect.Some(names, 8))
}
