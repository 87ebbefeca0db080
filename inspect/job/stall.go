package job

import (
	"slices"
	"time"
)

// A watermark this close to the clock has moved lately, and needs no second sample.
const current = 10 * time.Second

// MayBeStalled reports whether an operator's watermark is off the clock, and has not been seen to move.
func (j *Job) MayBeStalled() bool { return slices.ContainsFunc(j.Operators, (*Operator).still) }

// Undecided reports whether a stall that would fail a run can be neither shown
// nor ruled out, for want of a second sample.
func (j *Job) Undecided(idleAfter time.Duration) bool {
	return slices.ContainsFunc(j.Operators, func(o *Operator) bool {
		last := o.Latest()
		return o.EventTime && o.still() && len(o.Samples) == 1 && last.Age >= idleAfter &&
			(last.Watermark == NoWatermark || last.At.Sub(last.Watermark.Time()).Abs() >= idleAfter)
	})
}

// still reports a watermark that should move, and has not been seen to.
func (o *Operator) still() bool {
	if o.Source() || len(o.Samples) == 0 {
		return false
	}
	first, last := o.Samples[0], o.Latest()
	switch first.Watermark {
	case EndOfTime:
		return false
	case NoWatermark:
		// A job that does not use event time has no watermark anywhere.
		emits := func(u *Operator) bool { return u.lead() != NoWatermark }
		return last.Watermark == NoWatermark && (o.EventTime || slices.ContainsFunc(o.upstream(), emits))
	}
	return last.Watermark == first.Watermark && last.At.Sub(last.Watermark.Time()).Abs() > current
}

// lead is the highest watermark of the operator or any of its splits.
func (o *Operator) lead() Watermark {
	sample := o.Latest()
	lead := NoWatermark
	if sample.Watermark != EndOfTime {
		lead = sample.Watermark
	}
	for _, split := range sample.Splits {
		if split.Watermark != nil && *split.Watermark != EndOfTime {
			lead = max(lead, *split.Watermark)
		}
	}
	return lead
}

// A Stall is a watermark that stood still between two samples, while records flowed.
type Stall struct {
	Operator  *Operator
	Watermark Watermark
	Watched   time.Duration
	// Held is how long it has been held back. It is Estimated if only the clock
	// shows that, which counts the job's bound on disorder too.
	Held      time.Duration
	Estimated bool
	// Read counts the records that the sources emitted meanwhile.
	Read int64
	// Silent names the splits that hold it, and Spare counts the readers that have none.
	Silent []string
	Spare  int
}

// Stalls returns the stalls of a job, each at the operator that it harms: the
// first that waits for event time, or else the first that it reaches.
func (j *Job) Stalls() (stalls []Stall) {
	for _, needsTime := range []bool{true, false} {
		for _, o := range j.Operators {
			related := func(s Stall) bool {
				return slices.Contains(o.upstream(), s.Operator) || slices.Contains(s.Operator.upstream(), o)
			}
			if o.EventTime != needsTime || !o.still() || slices.ContainsFunc(stalls, related) {
				continue
			}
			if stall, ok := o.stall(); ok {
				stalls = append(stalls, stall)
			}
		}
	}
	return stalls
}

func (o *Operator) stall() (Stall, bool) {
	first, last, ok := o.watched()
	if !ok {
		return Stall{}, false
	}
	s := Stall{Operator: o, Watermark: last.Watermark, Watched: last.At.Sub(first.At), Held: last.Age}
	lead := NoWatermark
	for _, u := range o.upstream() {
		if u.Latest().backpressure() >= backpressured {
			return s, false // the watermark is queued behind records
		}
		if before, after, ok := u.watched(); ok && u.Source() {
			s.examine(before, after)
			lead = max(lead, u.lead())
		}
	}
	switch {
	case s.Watermark == NoWatermark:
	case lead > s.Watermark:
		s.Held = min(s.Held, lead.Time().Sub(s.Watermark.Time()))
	default:
		s.Held, s.Estimated = min(s.Held, last.At.Sub(s.Watermark.Time()).Abs()), true
	}
	slices.Sort(s.Silent)
	return s, s.Read > 0
}

// examine adds what two samples of a source say about the stall.
func (s *Stall) examine(before, after Sample) {
	_, emitted := before.records()
	_, emittedNow := after.records()
	s.Read += emittedNow - emitted

	earlier := make(map[string]Split, len(before.Splits))
	for _, split := range before.Splits {
		earlier[split.Name] = split
	}
	for _, split := range after.Splits {
		was, known := earlier[split.Name]
		read := split.Offset != nil && was.Offset != nil && *split.Offset != *was.Offset
		ahead := split.Watermark != nil && *split.Watermark > s.Watermark
		if known && !read && !ahead && split.IdleFor == was.IdleFor {
			s.Silent = append(s.Silent, split.Name)
		}
	}
	// A reader without a split never emits a watermark, so it cannot be what holds one that exists.
	if len(after.Splits) > 0 && s.Watermark == NoWatermark {
		s.Spare += max(0, len(after.Subtasks)-len(after.Splits))
	}
}
