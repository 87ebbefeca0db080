package watermark

import (
	"cmp"
	"slices"
	"time"
)

const (
	// onTimeShare is the share of the sampled records that a recommended bound covers.
	onTimeShare = 0.999
	// A sample in perfect order does not promise that the next will be.
	minBound = 100 * time.Millisecond
	// Shorter idleness takes a pause for garbage collection or a leader election for silence.
	minIdleness = time.Minute
	minDrift    = time.Minute
)

// Settings are the watermark settings that suit the sample. Durations are in seconds.
type Settings struct {
	OutOfOrderness float64 `json:"out_of_orderness"`
	// Late is the most records of the sample that a job with this bound could drop.
	Late int64 `json:"late_at_most"`
	// Idleness and MaxDrift are zero if the source does not need them.
	Idleness float64 `json:"idleness,omitempty"`
	MaxDrift float64 `json:"max_drift,omitempty"`
	// Caveats says what must be done or known besides.
	Caveats []string `json:"caveats,omitempty"`
	Java    string   `json:"java"`
	SQL     string   `json:"sql"`
}

// A strategy is a watermark strategy. Its idleness and drift are zero if off.
type strategy struct {
	clock                  Clock
	bound, idleness, drift time.Duration
}

// Recommend returns the settings that suit the sample, or nil if it has no event times.
//
// The bound is longer than the disorder that it covers, since SQL can drop a
// record that is exactly at the bound.
func (a *Assessment) Recommend() *Settings {
	disorder := a.whole.Disorder
	if len(disorder) == 0 {
		return nil
	}
	s := strategy{clock: a.Clock, bound: max(minBound, rungAbove(disorder.quantile(onTimeShare)))}
	if a.needsIdleness() {
		s.idleness = cmp.Or(a.Idleness, max(minIdleness, min(rungAbove(2*a.whole.Gaps.quantile(0.99)), a.IdleAfter)))
	}
	if slices.ContainsFunc(a.backlogged(), func(v *verdict) bool { return v.Backlog.Records > 0 || v.Bounds.Withheld() == 0 }) {
		s.drift = max(minDrift, rungAbove(2*s.bound))
	}
	return &Settings{
		OutOfOrderness: s.bound.Seconds(), Late: disorder.atLeast(s.bound),
		Idleness: s.idleness.Seconds(), MaxDrift: s.drift.Seconds(),
		Caveats: a.caveats(s), Java: s.java(), SQL: s.sql(),
	}
}

// needsIdleness reports whether something would stall the watermark now, or has within the sample.
func (a *Assessment) needsIdleness() bool {
	stalled := a.Idleness > 0 || len(a.inState(Idle)) > 0 || len(a.inState(Empty)) > 0 || len(a.spareReaders()) > 0
	hasPaused := len(a.Splits) > 1 && a.whole.Gaps.longest() > a.IdleAfter || len(a.inState(Behind)) > 0
	return stalled || hasPaused && len(a.backlogged()) == 0 && !a.allQuiet(a.IdleAfter)
}

// backlogged returns the partitions that are behind for another reason than a pause.
func (a *Assessment) backlogged() []*verdict { return slices.DeleteFunc(a.inState(Behind), a.waking) }

func (a *Assessment) caveats(s strategy) []string {
	var caveats []string
	if len(a.inState(Future)) > 0 {
		caveats = append(caveats, "Filter the far-future records first: no bound helps once one has moved the watermark.")
	}
	if s.idleness > 0 {
		caveats = append(caveats, "When an idle partition wakes up, its first records may be late whatever the bound.")
	}
	if s.idleness > 0 && a.whole.Transactional {
		caveats = append(caveats, "The records come in transactions, so keep idleness above the writer's checkpoint interval.")
	}
	if s.idleness > 0 && len(a.backlogged()) > 0 {
		caveats = append(caveats, "Before Flink 1.19.2 and 1.20.1, idleness can also set aside a partition that has a backlog.")
	}
	return caveats
}
