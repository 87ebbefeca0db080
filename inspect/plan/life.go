package plan

import (
	"fmt"
	"slices"
	"time"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/txn"
)

// jobOf returns the prefixes of the job that has this one, as far as a
// checkpoint shows them. A sink without input is silent while its job runs.
func jobOf(c *checkpoint.Checkpoint, prefix string) []string {
	if c != nil && slices.Contains(c.Prefixes, prefix) {
		return c.Prefixes
	}
	return []string{prefix}
}

// running reports whether any sink of the job was seen at work.
func (p *planner) running(prefix string) bool {
	return slices.ContainsFunc(jobOf(p.checkpoint, prefix), func(other string) bool { return p.Sinks[other] != nil && p.Sinks[other].Moved })
}

// life says why the transaction's writer may be running, or returns "".
func (p *planner) life(t *txn.Transaction) string {
	who := "Its producer"
	if t.Sink != nil {
		who = "The job under prefix " + t.Name.Prefix
	}
	if t.Alive() || p.running(t.Name.Prefix) {
		return who + " is running. Stop it first."
	}
	wait := p.untilJobSilent(t)
	if wait == 0 || t.Sink.JobEnded() {
		return ""
	}
	sooner := "give a shorter --max-age"
	if t.Sink != nil && p.Flink == nil {
		sooner += ", or have --flink confirm it"
	}
	return fmt.Sprintf("%s may be running: it has not been silent for %s yet, and will have been in %s. If you know that it is down, %s.",
		who, inspect.Span(t.FailAfter), inspect.Span(wait.Truncate(time.Second)+time.Second), sooner)
}

// untilJobSilent is [txn.Assessment.UntilSilent] for all the sinks of a job.
func (p *planner) untilJobSilent(t *txn.Transaction) time.Duration {
	if t.Sink == nil {
		return p.UntilSilent(t)
	}
	wait, known := p.untilSilent[t.Name.Prefix]
	if known {
		return wait
	}
	for _, prefix := range jobOf(p.checkpoint, t.Name.Prefix) {
		if sink := p.Sinks[prefix]; sink != nil {
			if wait = max(wait, t.FailAfter-p.Now.Sub(sink.LastStart)); len(sink.Open) > 0 {
				wait = max(wait, p.UntilSilent(sink.Open[0]))
			}
		}
	}
	p.untilSilent[t.Name.Prefix] = wait
	return wait
}
