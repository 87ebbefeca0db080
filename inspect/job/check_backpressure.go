package job

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.com/fkinspect/inspect"
)

const (
	// Flink's UI calls backpressure above this share high.
	backpressured = 0.5
	overloaded    = 0.8
	saturated     = 0.95
	// Flink first measures idleness after five seconds, and until then calls a task fully busy.
	warmUp = 10 * time.Second
	// A source with fewer records left to read keeps up.
	minBacklog = 1000
)

// backpressureCheck reports the operator that limits a job: it is busy, it does
// not wait for the next one, and records pile up before it. It must not flag
// the backpressured operators upstream, a busy one that keeps up, a source that
// sleeps while it polls, one that has just started, or a batch job, which
// always runs at its limit.
var backpressureCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "job-backpressure",
		Article: "backpressure",
		Finds:   "One operator is the bottleneck of a job.",
	},
	Judge: eachOperator(func(j *Job, o *Operator) *inspect.Finding {
		sample := o.Latest()
		busy := slices.DeleteFunc(slices.Clone(sample.Subtasks), func(s Subtask) bool { return s.Busy < overloaded })
		if j.Batch || len(busy) == 0 {
			return nil
		}
		busiest := slices.MaxFunc(busy, func(a, b Subtask) int { return cmp.Compare(a.Busy, b.Busy) })
		f := j.finding(o)
		f.Subject.Subtask = &busiest.Index
		f.Summary = fmt.Sprintf("%s is the bottleneck of %s: it is busy %s of the time, and ", o.label(), j.Label(), inspect.Percent(busiest.Busy))
		switch {
		case o.inputBackpressure() >= backpressured:
			f.Summary += fmt.Sprintf("its input waits for it %s of the time.", inspect.Percent(o.inputBackpressure()))
		case o.Source() && sample.Age >= warmUp && sample.Backlog != nil && *sample.Backlog >= minBacklog:
			f.Summary += fmt.Sprintf("has %s left to read.", inspect.Count(*sample.Backlog, "record"))
		case sample.Age >= warmUp && sample.Backlog != nil && busiest.Busy >= saturated:
			// Kafka's source learns its backlog only as it fetches, which it stops doing when it is behind.
			f.Summary += "has no time to spare."
			f.Suspect("It may only just keep up. See whether its lag grows, with 'fkinspect partitions'.")
		default:
			return nil
		}
		f.Note("busy subtasks", fmt.Sprintf("%d of %d", len(busy), len(sample.Subtasks)))
		f.Note("busiest", fmt.Sprintf("subtask %d on %s", busiest.Index, busiest.Host))
		for _, source := range o.upstream() {
			if backlog := source.Latest().Backlog; backlog != nil && *backlog > 0 {
				f.Note("backlog of "+source.label(), inspect.Count(*backlog, "record"))
			}
		}
		return &f
	}),
}

// inputBackpressure is the share of time for which the worst of its inputs waits to send.
func (o *Operator) inputBackpressure() (share float64) {
	for _, input := range o.Inputs {
		share = max(share, input.Latest().backpressure())
	}
	return share
}
