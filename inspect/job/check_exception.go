package job

import (
	"time"

	"example.com/fkinspect/inspect"
)

// A failure that the job has recovered from is worth a note for this long.
const worthNoting = time.Hour

// exceptionCheck reports the failure that ended a job, or that it is recovering
// from. A failover that is over does not fail a run: every job has those. Loops
// and missing slots are left to their own checks.
var exceptionCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "job-exception",
		Article: "restart-loop",
		Finds:   "A job has failed, or is recovering from a failure.",
	},
	Judge: func(s *Snapshot) (findings []inspect.Finding) {
		for _, j := range s.Jobs {
			if f, found := j.exception(); found {
				findings = append(findings, f)
			}
		}
		return findings
	},
}

func (j *Job) exception() (inspect.Finding, bool) {
	f := j.finding(nil)
	if len(j.Failures) == 0 {
		f.Severity = inspect.Critical
		f.Summary = sentence("%s failed for good %s.", j.Label(), j.ago(j.Since))
		return f, j.State == Failed
	}
	last := j.Failures[0]
	loop, _ := j.loop()
	var outcome string
	switch {
	case j.starved():
		return f, false
	case j.State == Failed:
		f.Severity, outcome = inspect.Critical, "will not restart"
	case j.State.Ended(), loop != nil, !j.downAfterFailure() && j.Now.Sub(last.At) > worthNoting:
		return f, false
	case j.recovered(), j.CompletedSince(last.At):
		f.Severity, outcome = inspect.Info, "has recovered"
		f.Names["recovered"] = "yes"
	case j.up():
		f.Severity, outcome = inspect.Info, "has just restarted"
	default:
		outcome = "is not running again yet"
	}
	root, _ := last.Root()
	f.Summary = sentence("%s failed %s, and %s. It failed with %s", j.Label(), j.ago(last.At), outcome, root)
	last.describe(j, &f)
	return f, true
}
