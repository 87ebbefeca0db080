package mirror

import (
	"fmt"
	"slices"
	"strings"

	"example.com/fkinspect/inspect"
)

// stalledCheck reports a mirror that cannot move, whatever its heartbeats say. It
// must not flag another flow's or connector's task, a task between rebalances,
// the open transaction of a healthy sink, nor any that the mirror reads past.
var stalledCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "mirror-stalled",
		Article: "mirror-stalled",
		Finds:   "A MirrorMaker task has failed or is paused, or an unhealthy transaction on the primary holds the mirror back.",
	},
	Judge: func(s *Snapshot) []inspect.Finding {
		return append(stoppedTasks(s), eachCopy(wordBlocked)(s)...)
	},
}

func stoppedTasks(s *Snapshot) []inspect.Finding {
	var findings []inspect.Finding
	for _, task := range s.Ledger.Tasks {
		if !slices.ContainsFunc(s.Mirrored, func(t *Topic) bool { return task.Alias == "" || t.Alias == "" || t.Alias == task.Alias }) {
			continue
		}
		f := Pair{Alias: task.Alias}.finding()
		f.Severity, f.Problem, f.Names["connector"] = inspect.Critical, task.Connector+task.Cause, task.Connector
		as(&f, strings.ToLower(task.State))
		if strings.HasPrefix(task.Cause, "RecordTooLargeException") {
			as(&f, "too_large")
		}
		who := "Connector " + task.Connector
		if task.Number != "" {
			who = fmt.Sprintf("Task %s of %s", task.Number, task.Connector)
		}
		f.Summary = fmt.Sprintf("%s is %s, and copies none of its partitions.", who, task.State)
		if task.Cause != "" {
			f.Summary += " Its trace ends in " + strings.TrimSuffix(task.Cause, ".") + "."
		}
		f.Note("since", inspect.Moment(task.Since))
		if beat, ok := s.Ledger.Heartbeats[task.Alias]; ok {
			f.Note("last mirrored heartbeat", inspect.Moment(beat))
		}
		findings = append(findings, f)
	}
	return findings
}

func wordBlocked(_ *Snapshot, c *Copy, f *inspect.Finding) {
	blocker := c.Blocker
	if blocker == nil || !blocker.Severity.AtLeast(inspect.Warning) || blocker.Check == "txn-expiring" || !c.Held() {
		return
	}
	f.Severity, f.Confidence, f.Settle, f.Problem = inspect.Critical, blocker.Confidence, blocker.Settle, blocker.Check+blocker.Problem
	as(f, "blocked")
	f.Subject.TransactionalID, f.Subject.Prefix, f.Subject.ProducerID = blocker.Subject.TransactionalID, blocker.Subject.Prefix, blocker.Subject.ProducerID
	f.Summary = fmt.Sprintf("The mirror cannot get past offset %d of %s. %s", c.Source.Stable, c.Partition, blocker.Summary)
	f.Blocked = []inspect.BlockedPartition{{Partition: c.Partition, Withheld: new(c.Source.Withheld())}}
	f.Note("transaction", blocker.Check)
	f.Note("waiting behind it", c.Lag().records())
	f.Next = []string{"txn", "--topic", c.Topic}
}
