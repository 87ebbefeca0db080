package job

import (
	"slices"
	"time"

	"example.com/fkinspect/inspect"
)

// startPatience is how long a job may take to restore its state, or to change its own.
const startPatience = 5 * time.Minute

// stuckCheck reports a job that neither runs in full nor fails, and so takes no
// checkpoint and has no exception to show. It must not fail a run for an
// ordinary start or rescale, nor flag a batch job, whose stages start in turn.
// A wait for slots, and one after a failure, are left to their own checks.
var stuckCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "job-stuck",
		Article: "slow-restore",
		Finds:   "A job does not finish starting, restoring or stopping.",
	},
	Judge: eachJob(func(_ *Snapshot, j *Job) []inspect.Finding {
		since := j.Since
		if c := j.Checkpoints; c != nil && c.Last != nil {
			since = inspect.Later(since, c.Last.Began)
		}
		waited := j.Now.Sub(since)
		if _, wantsSlots := j.waited(); j.up() || j.Batch || wantsSlots || j.downAfterFailure() || waited < warmUp {
			return nil
		}

		f := j.finding(nil)
		f.Summary = sentence("%s has been %s for %s.", j.Label(), j.State, inspect.Span(waited))
		if i := slices.IndexFunc(j.Operators, func(o *Operator) bool { return o.Starting > 0 }); i >= 0 && j.State == Running {
			o := j.Operators[i]
			f.Subject.Operator = o.Name
			f.Summary = sentence("%s has been starting for %s, and still waits for %d of %s of %s.",
				j.Label(), inspect.Span(waited), o.Starting, inspect.Count(o.Parallelism, "subtask"), o.label())
			f.Names["starting"] = "yes"
		}
		f.Note("since", inspect.Moment(since))
		if waited < startPatience {
			f.Severity = inspect.Info
		}
		return []inspect.Finding{f}
	}),
}
