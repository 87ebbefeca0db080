package watermark

import (
	"cmp"
	"math"
	"slices"
	"time"
)

const day = 24 * time.Hour

// rungs are durations that a person would write in a setting. They bound the
// buckets of a histogram, so the count beyond a recommended one is exact.
var rungs = [...]time.Duration{
	0, time.Millisecond, 2 * time.Millisecond, 5 * time.Millisecond, 10 * time.Millisecond, 20 * time.Millisecond,
	50 * time.Millisecond, 100 * time.Millisecond, 200 * time.Millisecond, 300 * time.Millisecond, 500 * time.Millisecond, 700 * time.Millisecond,
	time.Second, 2 * time.Second, 3 * time.Second, 4 * time.Second, 5 * time.Second, 7 * time.Second,
	10 * time.Second, 15 * time.Second, 20 * time.Second, 30 * time.Second, 45 * time.Second,
	time.Minute, 2 * time.Minute, 3 * time.Minute, 4 * time.Minute, 5 * time.Minute, 7 * time.Minute,
	10 * time.Minute, 15 * time.Minute, 20 * time.Minute, 30 * time.Minute, 45 * time.Minute,
	time.Hour, 2 * time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour,
	day, 2 * day, 3 * day, 7 * day, 14 * day, 30 * day, 90 * day,
}

// rungOf returns the index of the highest rung that d reaches.
func rungOf(d time.Duration) int {
	i, exact := slices.BinarySearch(rungs[:], d)
	if exact {
		return i
	}
	return i - 1
}

// rungAbove returns the lowest rung that is longer than d, or else the highest.
func rungAbove(d time.Duration) time.Duration { return rungs[min(rungOf(d)+1, len(rungs)-1)] }

// A Histogram counts durations that are not negative. It holds only the buckets in use, in order.
type Histogram []bucket

type bucket struct {
	rung    int
	count   int64
	longest time.Duration
}

func (h *Histogram) add(d time.Duration) { h.put(bucket{rung: rungOf(d), count: 1, longest: d}) }

func (h *Histogram) merge(other Histogram) {
	for _, b := range other {
		h.put(b)
	}
}

func (h *Histogram) put(b bucket) {
	i, found := slices.BinarySearchFunc(*h, b.rung, func(b bucket, rung int) int { return cmp.Compare(b.rung, rung) })
	if !found {
		*h = slices.Insert(*h, i, b)
		return
	}
	existing := &(*h)[i]
	existing.count += b.count
	existing.longest = max(existing.longest, b.longest)
}

// atLeast counts the durations from a rung up.
func (h Histogram) atLeast(rung time.Duration) (n int64) {
	for _, b := range h {
		if rungs[b.rung] >= rung {
			n += b.count
		}
	}
	return n
}

func (h Histogram) count() int64 { return h.atLeast(0) }

// quantile returns a duration that occurred, and that at least this share do not exceed.
func (h Histogram) quantile(share float64) time.Duration {
	left := int64(math.Ceil(share * float64(h.count())))
	for _, b := range h {
		if left -= b.count; left <= 0 {
			return b.longest
		}
	}
	return 0
}

func (h Histogram) longest() time.Duration { return h.quantile(1) }
