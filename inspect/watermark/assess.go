package watermark

import (
	"slices"
	"time"

	"example.com/fkinspect/inspect"
)

// A State says what a partition does to the watermark.
type State string

// The states.
const (
	Healthy State = "healthy"
	Idle    State = "idle"    // it trails the others, and has nothing to read
	Empty   State = "empty"   // it has no event time, and nothing to read
	Behind  State = "behind"  // it trails the others, and records are waiting or arriving
	Future  State = "future"  // a record has put it far ahead
	Unknown State = "unknown" // its event time could not be read
)

// An Assessment is a snapshot and the verdicts that follow from it.
type Assessment struct {
	*Snapshot
	verdicts []*verdict
	// front is the latest event time of any partition, leaving out the future.
	front time.Time
	// whole sums the samples' counts and histograms.
	whole Sample
}

type verdict struct {
	*Split
	state State
	trail time.Duration // behind the front
}

// Assess gives each partition a state.
func Assess(s *Snapshot) *Assessment {
	a := &Assessment{Snapshot: s}
	for _, split := range s.Splits {
		a.whole.merge(&split.Sample)
	}
	a.front = a.whole.Latest
	if a.whole.Forms[LocalText] == 0 && a.front.After(s.Now) {
		a.front = s.Now // one fast clock must not make all the others trail
	}
	for _, split := range s.Splits {
		v := &verdict{Split: split}
		if !split.Sample.Latest.IsZero() {
			v.trail = max(0, a.front.Sub(split.Sample.Latest))
		}
		v.state = a.stateOf(v)
		a.verdicts = append(a.verdicts, v)
	}
	return a
}

func (a *Assessment) stateOf(v *verdict) State {
	switch {
	case v.Bounds == nil:
		return Unknown
	case v.Sample.Future != nil:
		return Future
	case v.Sample.Latest.IsZero():
		return a.stateWithoutTime(v)
	case v.trail <= a.IdleAfter:
		return Healthy
	case v.Backlog.Records > 0:
		return Behind
	case a.front.Sub(v.Arrived) <= a.IdleAfter:
		return Healthy // it woke up while it was watched
	case v.pending():
		return Behind
	default:
		return Idle
	}
}

func (a *Assessment) stateWithoutTime(v *verdict) State {
	switch {
	case v.Sample.Records() > 0:
		return Unknown
	case v.Blocked:
		return Behind
	case v.Backlog.Records > 0 && !v.Backlog.Stamped.IsZero() && a.Now.Sub(inspect.Later(v.Backlog.Stamped, v.Backlog.Released)) > a.IdleAfter:
		return Behind
	case v.pending():
		return Healthy // its first records are on their way
	default:
		return Empty
	}
}

// pending reports whether there are records that the job has yet to see.
func (s *Split) pending() bool {
	return s.Backlog.Records > 0 || s.Written || s.Bounds != nil && s.Bounds.Withheld() > 0
}

// awaitsCommit reports whether a healthy transaction withholds records.
func (s *Split) awaitsCommit() bool { return s.Bounds != nil && s.Bounds.Withheld() > 0 && !s.Blocked }

// allQuiet reports whether the whole source has had nothing new to read for this long.
func (a *Assessment) allQuiet(d time.Duration) bool {
	alive := func(v *verdict) bool {
		return v.state == Unknown || v.Backlog.Records > 0 || v.Written && !v.Blocked || !v.Arrived.IsZero()
	}
	if len(a.verdicts) == 0 || slices.ContainsFunc(a.verdicts, alive) {
		return false
	}
	return a.Now.Sub(a.lastSign()) > d
}

// lastSign returns when the source was last written, as far as the samples show.
func (a *Assessment) lastSign() time.Time {
	if a.whole.Forms[LocalText] > 0 {
		return a.whole.Stored // the event times are off by an unknown zone
	}
	return a.front
}

// minQuietWatch covers a producer that sends its batches once a second.
const minQuietWatch = time.Second

// Unsettled returns the partitions whose verdict would change if they were
// being written, and for how long they are worth watching.
func (a *Assessment) Unsettled() (watch []inspect.Partition, patience time.Duration) {
	quiet := a.allQuiet(a.IdleAfter) && !a.front.IsZero()
	if quiet {
		// Old event times may be a backfill, which would soon show at the pace of the sample.
		pace := a.front.Sub(a.whole.Earliest) / time.Duration(max(1, a.whole.Disorder.count()))
		patience = max(minQuietWatch, 10*min(pace, a.Observe))
	}
	for _, v := range a.verdicts {
		if v.state == Idle {
			patience = a.Observe
		}
		if quiet || v.state == Idle {
			watch = append(watch, v.Partition)
		}
	}
	return watch, min(patience, a.Observe)
}

// Withholding returns the partitions on which it matters whether an open transaction is healthy.
func (a *Assessment) Withholding() []inspect.Partition {
	var withholding []inspect.Partition
	for _, v := range a.verdicts {
		if v.Bounds != nil && v.Bounds.Withheld() > 0 && a.Now.Sub(v.Sample.Latest) > a.IdleAfter {
			withholding = append(withholding, v.Partition)
		}
	}
	return withholding
}

func (a *Assessment) inState(state State) []*verdict {
	return slices.DeleteFunc(slices.Clone(a.verdicts), func(v *verdict) bool { return v.state != state })
}
