package watermark

import (
	"fmt"

	"example.com/fkinspect/inspect"
)

// trickle is as many records as a nearly idle partition may get within a checkpoint.
const trickle = 3

// skewCheck reports a partition that trails the others and is not idle: its
// records are waiting for the job, for a transaction or for a slow producer. It
// must not flag a job that is equally far behind on all its partitions.
var skewCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "watermark-skew",
		Article: "watermark-lag",
		Finds:   "A partition trails the others by --idle-after, and has records to come.",
	},
	Judge: eachIn(Behind, func(a *Assessment, v *verdict, f *inspect.Finding) {
		f.Summary = fmt.Sprintf("%s is %s behind the newest partition, and ", v.Partition, inspect.Span(v.trail))
		if v.Sample.Latest.IsZero() {
			f.Summary = fmt.Sprintf("%s has given the job no event time yet, and ", v.Partition)
		}
		f.Confidence = inspect.Confirmed
		switch {
		case v.Backlog.Records > 0:
			f.Summary += fmt.Sprintf("group %s has %s unread on it.", a.Group, v.Backlog.Size())
			f.Next = []string{"partitions", "--group", a.Group, "--topic", v.Topic}
			if a.neverRead(v) {
				f.Confidence, f.Problem, f.Names["never_read"] = inspect.Suspected, "never read", "yes"
				f.Settle = "The group has never committed on it. A partition that the job has not discovered holds nothing back."
			}
		case v.Bounds.Withheld() > 0:
			f.Summary += fmt.Sprintf("an open transaction withholds %s.", inspect.Count(v.Bounds.Withheld(), "offset"))
			f.Names["withheld"], f.Problem = "yes", "withheld"
			f.Next = []string{"txn", "--topic", v.Topic}
		default:
			f.Summary += "its producer is still writing old event times."
			f.Names["producer"], f.Problem = "yes", "producer"
		}
		if !a.waking(v) {
			f.Summary += " The watermark would wait for it, and idleness could make its records late."
			return
		}
		f.Confidence, f.Problem, f.Names["waking"], f.Next = inspect.Suspected, "waking", "yes", nil
		f.Settle = "Those records have only just come, so it may be an idle partition that has woken up. Look again after a checkpoint."
		if a.Idleness > 0 {
			f.Severity, f.Names["cured"] = inspect.Info, "yes"
		}
	}),
}

// waking reports whether a partition that is behind has only fresh records to
// come, which its healthy reader or writer has yet to commit.
func (a *Assessment) waking(v *verdict) bool {
	if v.Backlog.Records == 0 {
		return v.awaitsCommit() && v.Bounds.Withheld() <= trickle
	}
	// Under another clock, many fresh Kafka timestamps may be a backfill.
	return a.Now.Sub(v.Backlog.Stamped) <= a.IdleAfter && (a.Clock.IsKafka() || v.Backlog.Records <= trickle)
}
