package partitions

import (
	"cmp"
	"slices"
	"time"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/job"
)

// commitDelay allows for Flink's commits on quiet input, which trail their
// checkpoints by up to ten seconds and then come several at once.
const commitDelay = 20 * time.Second

// A cadence is when a group commits, as far as its history shows.
type cadence struct {
	last time.Time // zero if unknown
	// interval is zero unless the group commits regularly and its next commit is not overdue.
	interval time.Duration
	// regular says that it has committed regularly, if only until last.
	regular bool
	// checkpointed is when its job took the checkpoint that the commits should
	// show. It is zero unless Flink was asked, and the next one is not overdue.
	checkpointed time.Time
}

func cadenceOf(g *Group, reading *job.Reading, now time.Time) cadence {
	var c cadence
	if slices.ContainsFunc(g.Positions, func(p *Position) bool { _, reads := reading.Split(p.Partition); return reads }) {
		c.checkpointed = checkpointed(reading.Job, now)
	}
	var intervals []time.Duration
	for _, p := range g.Positions {
		var gaps []time.Duration
		for i, commit := range p.History {
			c.last = inspect.Later(c.last, commit.At)
			if i > 0 {
				gaps = append(gaps, commit.At.Sub(p.History[i-1].At))
			}
		}
		if len(gaps) >= 2 {
			intervals = append(intervals, max(inspect.LowerMedian(gaps), time.Millisecond))
		}
	}
	if c.regular = len(intervals) > 0; !overdue(c.last, inspect.LowerMedian(intervals), now) {
		c.interval = inspect.LowerMedian(intervals)
	}
	return c
}

func checkpointed(j *job.Job, now time.Time) time.Time {
	if j.Pace() == 0 || j.Checkpoints.Last == nil {
		return time.Time{}
	}
	last, pace := j.Checkpoints.Last, j.Pace()
	switch completed := last.Ended(); {
	case overdue(completed, pace, now):
		return time.Time{}
	case now.Sub(completed) < commitDelay:
		return last.Began.Add(-pace)
	}
	return last.Began
}

func overdue(last time.Time, interval time.Duration, now time.Time) bool {
	return now.Sub(last) > interval*3/2+commitDelay
}

// asOf returns the time that a position describes. Between two checkpoints that
// is its last commit: what the job has read since is not known. Its siblings, and
// its own history, may already show the next.
func (c cadence) asOf(p *Position, now time.Time) time.Time {
	if c.interval == 0 {
		return cmp.Or(c.checkpointed, now)
	}
	at := c.last
	for _, commit := range p.History {
		if commit.Offset == p.Committed && !overdue(commit.At, c.interval, now) {
			at = commit.At
		}
	}
	if at.After(now) {
		return now
	}
	return at
}

// silentFor reports whether the group is known to have stopped committing at least this long ago.
func (c cadence) silentFor(d time.Duration, now time.Time) bool {
	return c.interval == 0 && !c.last.IsZero() && now.Sub(c.last) > d
}

// progress is how a position has moved of late.
type progress struct {
	moves    int           // commits that advanced it
	stride   int64         // the most that one of them did
	advanced int64         // offsets
	over     time.Duration // zero if nothing is known
}

// progressOf uses the history of a group that commits regularly, and else what was watched.
func progressOf(p *Position, c cadence, watched time.Duration) progress {
	offsets, over := append([]int64{p.Committed}, p.Later...), watched
	if c.interval > 0 {
		recent := slices.DeleteFunc(slices.Clone(p.History), func(commit Commit) bool {
			return c.last.Sub(commit.At) > HistoryDepth*c.interval+commitDelay || commit.Offset > p.Committed
		})
		for i, commit := range recent {
			offsets = slices.Insert(offsets, i, commit.Offset)
		}
		over += time.Duration(max(1, len(recent)-1)) * c.interval
	}

	result := progress{over: over}
	for i := 1; i < len(offsets); i++ {
		if step := offsets[i] - offsets[i-1]; step > 0 {
			result.moves++
			result.stride = max(result.stride, step)
			result.advanced += step
		}
	}
	return result
}
