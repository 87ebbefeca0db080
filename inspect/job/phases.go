package job

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.com/fkinspect/inspect"
)

// blame adds to a finding where the checkpoint got stuck.
func (j *Job) blame(c Checkpoint, f *inspect.Finding) {
	if c.Status == Aborted && !c.Expired() {
		// One subtask's refusal ends the checkpoint for all, and Flink does not say whose it was.
		f.Names["phase"] = "declined"
		return
	}
	holdup := j.Checkpoints.Holdup
	if holdup == nil {
		return
	}
	o := holdup.Operator
	f.Note("not acknowledged by", fmt.Sprintf("%d of %s", len(holdup.Subtasks), inspect.Count(o.Parallelism, "subtask")))
	slowest := slices.MaxFunc(holdup.Subtasks, o.compare)
	f.Subject.Operator, f.Subject.Subtask = o.Name, &slowest.Subtask
	phase, how := o.slowPhase(slowest)
	f.Summary += fmt.Sprintf(" Subtask %d of %s %s.", slowest.Subtask, o.label(), how)
	if f.Names["phase"] = phase; phase != "" {
		f.Note("slow phase", phase)
	}
}

func (p Phases) total() time.Duration { return p.Delay + p.Alignment + p.Sync + p.Async }

// compare orders subtasks by the time they took, and else by their load.
func (o *Operator) compare(a, b Phases) int {
	load := func(p Phases) float64 { s := o.subtask(p.Subtask); return s.Busy + s.Backpressured }
	return cmp.Or(cmp.Compare(a.total(), b.total()), cmp.Compare(load(a), load(b)), cmp.Compare(b.Subtask, a.Subtask))
}

// subtask has no load if it was not measured.
func (o *Operator) subtask(index int32) Subtask {
	return *cmp.Or(o.Latest().Subtask(index), &Subtask{})
}

// slowPhase names the phase in which a subtask lost the time, and words it.
func (o *Operator) slowPhase(p Phases) (phase, how string) {
	if !p.Reported {
		if o.inputBackpressure() >= backpressured || o.subtask(p.Subtask).Backpressured >= backpressured {
			return "start delay", "has not answered, and its barrier is queued behind records"
		}
		return "", "has not answered"
	}
	switch longest := max(p.Delay, p.Alignment, p.Sync, p.Async); longest {
	case p.Delay:
		return "start delay", "waited " + inspect.Span(longest) + " for its first barrier"
	case p.Alignment:
		return "alignment", "waited " + inspect.Span(longest) + " for the barriers of its other inputs"
	case p.Sync:
		return "sync", "took " + inspect.Span(longest) + " to snapshot its state"
	default:
		return "async", "spent " + inspect.Span(longest) + " uploading its state"
	}
}
