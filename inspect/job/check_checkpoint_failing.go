package job

import (
	"fmt"
	"strings"
	"time"

	"example.com/fkinspect/inspect"
)

// checkpointFailingCheck reports checkpoints that fail, or are about to. It must
// not flag those that a restart dropped, those that could not begin while the
// job was starting, a failed savepoint, or one failure among successes.
var checkpointFailingCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "job-checkpoint-failing",
		Article: "checkpoint-timeout",
		Finds:   "A job's checkpoints fail or expire, with the slowest subtask and phase.",
	},
	Judge: eachJob(func(_ *Snapshot, j *Job) []inspect.Finding {
		f := j.finding(nil)
		c := j.Checkpoints
		switch troubled := j.Troubled(); {
		case troubled == nil && j.cannotTrigger():
			f.Confidence = inspect.Suspected
			f.Summary = sentence("%s runs, but begins no checkpoints, although one is due every %s.", j.Label(), inspect.Span(c.Interval))
			f.Settle = `Look for "Failed to trigger" in the JobManager's log.`
			f.Names["phase"] = "trigger"
		case troubled == nil:
			return nil
		case troubled.Status == InProgress:
			f.Confidence = inspect.Suspected
			f.Summary = sentence("checkpoint %d of %s has used %s of its timeout of %s.",
				troubled.ID, j.Label(), inspect.Span(j.Now.Sub(troubled.Began)), inspect.Span(c.Timeout))
			f.Settle = "It may yet complete. Look again once its time is up."
			j.blame(*troubled, &f)
		default:
			j.wordFailures(*troubled, &f)
			j.blame(*troubled, &f)
		}
		if c.Last == nil {
			f.Note("last completed", "none since it was submitted, "+j.ago(j.Submitted))
		} else {
			f.Note("last completed", fmt.Sprintf("checkpoint %d, %s", c.Last.ID, j.ago(c.Last.Ended())))
		}
		return []inspect.Finding{f}
	}),
}

// Troubled returns the checkpoint that best shows why the job's checkpoints
// fail, or nil if they do not.
func (j *Job) Troubled() *Checkpoint {
	c := j.Checkpoints
	if c == nil {
		return nil
	}
	failures, inARow := c.failures()
	recent := 0
	for _, attempt := range c.History[:min(len(c.History), recentCheckpoints)] {
		if attempt.faulty() {
			recent++
		}
	}
	// An expiry has already cost a whole timeout, so one is enough.
	if inARow >= 2 || inARow == 1 && failures[0].Expired() || 2*recent >= recentCheckpoints {
		return &failures[0]
	}
	for _, attempt := range c.History {
		age := j.Now.Sub(attempt.Began)
		usual := c.Last != nil && age < 2*c.Last.Took
		if attempt.Status == InProgress && !attempt.Savepoint && c.Timeout > 0 && age > c.Timeout/2 && !usual {
			return &attempt
		}
	}
	return nil
}

// recentCheckpoints is as many as Flink remembers by default.
const recentCheckpoints = 10

func (j *Job) wordFailures(latest Checkpoint, f *inspect.Finding) {
	failures, inARow := j.Checkpoints.failures()
	switch {
	case inARow == 0 || inARow == 1 && !latest.Expired():
		f.Summary = sentence("%d of the last %d checkpoints of %s failed", len(failures), len(j.Checkpoints.History), j.Label())
	case inARow == 1:
		f.Summary = sentence("the last checkpoint of %s failed", j.Label())
	default:
		f.Summary = sentence("the last %d checkpoints of %s failed", inARow, j.Label())
	}
	if inARow >= 3 {
		f.Severity = inspect.Critical
	}
	if latest.Expired() {
		f.Summary += fmt.Sprintf(": checkpoint %d expired after %s.", latest.ID, inspect.Span(j.Checkpoints.Timeout))
	} else {
		f.Summary += fmt.Sprintf(": checkpoint %d with %q.", latest.ID, strings.TrimSuffix(latest.Reason, "."))
	}
}

// cannotTrigger reports a running job whose checkpoints fail before they begin,
// as when no id can be had from the HA store. Flink counts those, and lists none.
func (j *Job) cannotTrigger() bool {
	c := j.Checkpoints
	if !j.checkpointing() || !j.up() || c.Failed < 3 {
		return false
	}
	quiet := j.Now.Sub(j.Since)
	for _, o := range j.Operators {
		if len(o.Samples) > 0 {
			quiet = min(quiet, o.Latest().Age)
		} else if o.Running > 0 {
			return false
		}
	}
	for _, attempt := range c.History {
		if attempt.Status == InProgress {
			return false
		}
		quiet = min(quiet, j.Now.Sub(attempt.Ended()))
	}
	return quiet > max(3*(c.Interval+c.MinPause), time.Minute)
}
