package job

import (
	"fmt"
	"strings"

	"example.com/fkinspect/inspect"
)

// droppedCommitsCheck reports commits that a sink gave up, which Flink only
// logs. It must not flag retried commits. A restore repeats the commits of its
// checkpoint, and the connectors of Flink 2 count those as failed on Kafka 4
// even if they went through the first time. A loss looks the same, so that is a
// note. The connectors of Flink 1 repeat them without a failure.
var droppedCommitsCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "job-dropped-commits",
		Article: "transaction-timeout",
		Finds:   "A sink has given up commits, and the job runs on without their records.",
	},
	Judge: eachOperator(func(j *Job, o *Operator) *inspect.Finding {
		sample := o.Latest()
		commits := sample.Commits
		if commits == nil || commits.Failed == 0 {
			return nil
		}
		f := j.finding(o)
		f.Severity = inspect.Critical
		f.Summary = fmt.Sprintf("%s in %s has given up %s in %s, and runs on as if it had not.",
			o.label(), j.Label(), inspect.Count(commits.Failed, "commit"), inspect.Span(sample.Age))
		f.Note("failedCommittables", fmt.Sprint(commits.Failed))

		// Each subtask may have one commit on its way, which is counted as begun only.
		maybeRestored := commits.Succeeded+int64(o.Parallelism) >= commits.Begun
		if c := j.Checkpoints; maybeRestored && (c == nil || c.Restored != nil) {
			f.Severity, f.Confidence = inspect.Info, inspect.Suspected
			if strings.HasPrefix(j.Version, "1.") {
				f.Severity = inspect.Warning
			}
			f.Summary = fmt.Sprintf("%s in %s has given up %s, perhaps as it was restored %s ago.",
				o.label(), j.Label(), inspect.Count(commits.Failed, "commit"), inspect.Span(sample.Age))
			f.Names["restored"] = "yes"
			f.Settle = "Give the TaskManager's log to 'fkinspect explain', which shows when they failed."
		}
		return &f
	}),
}
