package plan

import (
	"fmt"
	"slices"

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
	switch {
	case t.Alive() || p.running(t.Name.Prefix):
		return who + " is running. Stop it first."
	case !p.jobSilent(t) && !t.Sink.JobEnded():
		return fmt.Sprintf("%s may be running: it has not been silent for %s yet (--max-age).", who, inspect.Span(t.FailAfter))
	}
	return ""
}

func (p *planner) jobSilent(t *txn.Transaction) bool {
	if t.Sink == nil {
		return p.Silent(t)
	}
	if _, known := p.silent[t.Name.Prefix]; !known {
		p.silent[t.Name.Prefix] = !slices.ContainsFunc(jobOf(p.checkpoint, t.Name.Prefix), func(prefix string) bool {
			sink := p.Sinks[prefix]
			return sink != nil && (p.Now.Sub(sink.LastStart) < t.FailAfter || len(sink.Open) > 0 && !p.Silent(sink.Open[0]))
		})
	}
	return p.silent[t.Name.Prefix]
}
