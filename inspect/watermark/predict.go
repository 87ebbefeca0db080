package watermark

import (
	"slices"
	"time"

	"example.com/fkinspect/inspect"
)

// A Prediction is the watermark of a job that has read what the samples cover.
type Prediction struct {
	// Clock says where event time was read from.
	Clock string `json:"clock"`
	Group string `json:"group,omitempty"`
	// Time is nil if the job would have no watermark. It is that of DataStream's
	// bounded out-of-orderness; SQL's is a millisecond later.
	Time *time.Time `json:"time"`
	// Exactness is at_most if some partition's event time is unknown.
	Exactness inspect.Exactness `json:"exactness"`
	// OutOfOrderness is the bound that Time allows for, in seconds.
	OutOfOrderness float64 `json:"out_of_orderness"`
	// HeldBy is the partition that decides it. It is nil if a spare reader does.
	HeldBy *inspect.Partition `json:"held_by"`
	// HeldBack is how far that partition is behind the newest, in seconds.
	HeldBack *float64 `json:"held_back"`
}

// Predict returns the least event time of the partitions that are not idle,
// less the bound. Once all are idle, Flink takes the greatest.
func (a *Assessment) Predict() *Prediction {
	var bound time.Duration
	if a.OutOfOrderness != nil {
		bound = *a.OutOfOrderness
	}
	p := &Prediction{Clock: a.clock(), Group: a.Group, Exactness: inspect.Exact, OutOfOrderness: bound.Seconds()}
	known := slices.DeleteFunc(slices.Clone(a.verdicts), func(v *verdict) bool { return v.state == Unknown })
	if len(known) == 0 {
		p.Exactness = inspect.Unknown
		return p
	}
	if len(known) < len(a.verdicts) {
		p.Exactness = inspect.AtMost
	}
	if a.Idleness == 0 && len(a.spareReaders()) > 0 {
		return p
	}

	byTime := func(x, y *verdict) int { return x.Sample.Highest().Compare(y.Sample.Highest()) }
	holder := slices.MaxFunc(known, byTime)
	if active := slices.DeleteFunc(known, a.setAside); len(active) > 0 && (a.Idleness == 0 || !a.allQuiet(a.Idleness)) {
		holder = slices.MinFunc(active, byTime)
	}
	p.HeldBy = &holder.Partition
	if highest := holder.Sample.Highest(); !highest.IsZero() {
		p.Time, p.HeldBack = printable(highest.Add(-bound-time.Millisecond)), new(holder.trail.Seconds())
	}
	return p
}

// setAside reports whether the job's idleness would have marked the partition idle.
func (a *Assessment) setAside(v *verdict) bool {
	return a.Idleness > 0 && v.Backlog.Records == 0 && v.Arrived.IsZero() && (v.Sample.Highest().IsZero() || v.trail > a.Idleness)
}

// printable holds a time within RFC 3339, which a timestamp in the wrong unit exceeds.
func printable(t time.Time) *time.Time {
	if last := time.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC); t.After(last) {
		return &last
	}
	return new(t.UTC())
}
