package txn

import (
	"fmt"
	"slices"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/job"
)

// jobOf returns the Flink job behind a sink, or nil. A job that has ended does
// not speak for a prefix that was used afterwards, perhaps from another cluster.
func (a *Assessment) jobOf(s *Sink) *job.Job {
	j := a.Flink.Of(s.Prefix)
	if j != nil && j.State.Ended() && (s.Moved || s.LastStart.After(j.Since)) {
		return nil
	}
	return j
}

// JobEnded reports whether Flink says that the sink's job is over. The sink may be nil.
func (s *Sink) JobEnded() bool { return s != nil && s.Job != nil && s.Job.State.Ended() }

func (s *Sink) jobLives() bool { return s != nil && s.Job != nil && !s.Job.State.Ended() }

// awaitsCheckpoint reports whether the transaction's job lives, and has not gone
// on checkpointing without it. One checkpoint may be complete and not yet committed.
func (t *Transaction) awaitsCheckpoint() bool {
	return t.Sink.jobLives() && t.leftBehind == "" && !t.Sink.Job.CompletedSince(t.Start.Add(laterCommits*t.Sink.Job.Pace()))
}

// nameJob adds the sink's job to a finding's subject. The sink may be nil.
func (s *Sink) nameJob(f *inspect.Finding) {
	if s != nil && s.Job != nil {
		f.Subject.JobID, f.Subject.Job = s.Job.ID, s.Job.Name
	}
}

// UnplacedGaps returns a gap for each job that might settle one of the
// findings, if its prefixes were known.
func (a *Assessment) UnplacedGaps(findings []inspect.Finding) (gaps []inspect.Gap) {
	open := func(f inspect.Finding) bool {
		return f.Confidence == inspect.Suspected && f.Subject.Prefix != "" && f.Subject.JobID == ""
	}
	if a.Flink == nil || !slices.ContainsFunc(findings, open) {
		return nil
	}
	for _, j := range a.Flink.Unplaced {
		detail := fmt.Sprintf("its prefix is unknown: %s. Give it with --job %s --job-prefix PREFIX", j.Why, j.ID)
		gaps = append(gaps, inspect.Gap{Reason: inspect.Unsupported, Scope: j.Label(), Detail: detail})
	}
	return gaps
}
