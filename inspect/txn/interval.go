package txn

import (
	"slices"
	"time"

	"example.com/fkinspect/inspect"
)

const (
	// The interval is estimated from this many of the newest ids of this many subtasks.
	intervalIDs      = 32
	intervalSubtasks = 4
	// A step this many times the usual one is an outage, not a checkpoint.
	outageFactor = 4
)

// estimateInterval returns the time from one checkpoint to the next, or zero.
// It is rough if it rests on neighbouring ids alone: a burst of records that
// straddles a barrier starts two transactions moments apart, whatever the interval.
func (s *Sink) estimateInterval() (interval time.Duration, rough bool) {
	var estimates []time.Duration
	informative, rough := 0, true
	for _, l := range s.lanes() {
		used := l.used()
		if len(used) < 2 {
			continue
		}
		slices.SortStableFunc(used, func(a, b slot) int { return a.last.Start.Compare(b.last.Start) })
		used = used[max(0, len(used)-intervalIDs):]
		if s.Pooling {
			// Slots are reused, so only the newest two transactions are neighbours.
			estimates = append(estimates, used[len(used)-1].last.Start.Sub(used[len(used)-2].last.Start))
		} else {
			all, widest := slopes(used)
			estimates, rough = append(estimates, all...), rough && widest < 2
		}
		if informative++; informative == intervalSubtasks {
			break
		}
	}
	// The higher median errs on the side of patience.
	if interval = inspect.UpperMedian(estimates); interval > s.newest.last.Timeout {
		return 0, false // that was an outage, as such a job could never commit
	}
	return interval, rough
}

// slopes returns the time per n between every two ids that no outage separates,
// and how many ids apart the widest such pair is.
//
// A start time is that of the first record, which under sparse traffic falls
// anywhere in its interval. Distant pairs divide that error, so their median
// (the Theil-Sen estimate) is close where the median of neighbours is not.
func slopes(byStart lane) (all []time.Duration, widest int64) {
	var steps []time.Duration
	for i := 1; i < len(byStart); i++ {
		if step := slope(byStart[i-1], byStart[i]); step > 0 {
			steps = append(steps, step)
		}
	}
	usual := inspect.UpperMedian(steps)

	runStart := 0
	for i := 1; i < len(byStart); i++ {
		if step := slope(byStart[i-1], byStart[i]); step <= 0 || step > outageFactor*usual {
			runStart = i
		}
		for _, earlier := range byStart[runStart:i] {
			all = append(all, slope(earlier, byStart[i]))
		}
		widest = max(widest, byStart[i].n-byStart[runStart].n)
	}
	return all, widest
}

func slope(a, b slot) time.Duration { return b.last.Start.Sub(a.last.Start) / time.Duration(b.n-a.n) }
