package job

import (
	"fmt"
	"strings"
	"time"

	"example.com/fkinspect/inspect"
)

// Checks lists every check of jobs. Causes come before their effects.
var Checks = inspect.Checks[*Snapshot]{
	noSlotsCheck,
	keySkewCheck,
	backpressureCheck,
	checkpointFailingCheck,
	restartLoopCheck,
	exceptionCheck,
	stuckCheck,
	droppedCommitsCheck,
	watermarkCheck,
	lateRecordsCheck,
	checkpointGrowthCheck,
	unknownKeyCheck,
}

// eachJob returns a judge of the jobs that have not ended. What an ended job
// once suffered is no longer a problem.
func eachJob(judge func(*Snapshot, *Job) []inspect.Finding) func(*Snapshot) []inspect.Finding {
	return func(s *Snapshot) (findings []inspect.Finding) {
		for _, j := range s.Jobs {
			if !j.State.Ended() {
				findings = append(findings, judge(s, j)...)
			}
		}
		return findings
	}
}

// eachOperator returns a judge of the operators that have metrics.
func eachOperator(judge func(*Job, *Operator) *inspect.Finding) func(*Snapshot) []inspect.Finding {
	return eachJob(func(_ *Snapshot, j *Job) (findings []inspect.Finding) {
		for _, o := range j.Operators {
			if len(o.Latest().Subtasks) == 0 {
				continue
			}
			if f := judge(j, o); f != nil {
				findings = append(findings, *f)
			}
		}
		return findings
	})
}

// finding starts a confirmed warning about the job, or about one of its operators.
func (j *Job) finding(o *Operator) inspect.Finding {
	f := inspect.Finding{
		Severity: inspect.Warning, Confidence: inspect.Confirmed,
		Subject: inspect.Subject{JobID: j.ID, Job: j.Name}, Names: map[string]string{},
	}
	if o != nil {
		f.Subject.Operator = o.Name
	}
	return f
}

// label names an operator in a sentence. The name of a chain can fill a page.
func (o *Operator) label() string {
	const longest = 80
	if name := []rune(o.Name); len(name) > longest {
		return `"` + string(name[:longest]) + `..."`
	}
	return `"` + o.Name + `"`
}

// Unsettled reports whether a later sample of the job's metrics could change a verdict.
func (j *Job) Unsettled() bool {
	for _, o := range j.Operators {
		if late := o.Latest().Late; late != nil && *late > 0 && o.newlyLate() == 0 {
			return true
		}
	}
	return j.MayBeStalled()
}

func (j *Job) ago(t time.Time) string { return inspect.Span(max(0, j.Now.Sub(t))) + " ago" }

func sentence(format string, args ...any) string {
	s := fmt.Sprintf(format, args...)
	return strings.ToUpper(s[:1]) + s[1:]
}
