package txn

import (
	"slices"
	"time"
)

func (found *signs) findInterleaved(ids []reading, now time.Time, interval time.Duration) {
	used := slices.DeleteFunc(slices.Clone(ids), func(r reading) bool { return !r.State.Used() })
	// The lower writer is at an id that began after the next used one.
	for front := 1; front+1 < len(used); front++ {
		at := used[front].Start
		if !used[front+1].Start.Before(at) || now.Sub(at) > quietIntervals*max(interval, at.Sub(used[front-1].Start)) {
			continue // in order, or left by a collision that is over
		}
		// The two may checkpoint at different intervals, and a sign lasts for three of the longer.
		since := now.Add(-quietIntervals * paceOf(used[front+1:]))
		for back := front; back > 0 && (back > front-quietIntervals || used[back].Start.After(since)); back-- {
			a, b := used[back-1], used[back]
			for _, c := range used[front+1:] {
				if !c.Start.After(a.Start) || !c.Start.Before(b.Start) {
					continue
				}
				const words = "%s began between %s and %s"
				if c.State == CompleteCommit {
					found.add(interleavedCommit, b.Entry, words, c.ID, a.ID, b.ID)
				}
				if back == front && !probeStoppedBetween(ids, b.n, c.n) {
					found.add(interleaved, b.Entry, words, c.ID, a.ID, b.ID)
				}
			}
		}
	}
}

// paceOf returns the time between the starts of the two highest ids, or zero.
func paceOf(used []reading) time.Duration {
	if len(used) < 2 {
		return 0
	}
	return used[len(used)-1].Start.Sub(used[len(used)-2].Start)
}

// probeStoppedBetween reports whether a restart may have left the ids from high
// on as they were. Its probing stops at the first id that does not exist, such
// as that of a checkpoint that never ran, and leaves it Empty at epoch 0.
func probeStoppedBetween(ids []reading, low, high int64) bool {
	between := slices.DeleteFunc(slices.Clone(ids), func(r reading) bool { return r.n <= low || r.n >= high })
	return int64(len(between)) < high-low-1 || slices.ContainsFunc(between, func(r reading) bool { return r.State == Empty && r.Epoch == 0 })
}

func (found *signs) findOverwritten(ids []reading) {
	for i := 1; i < len(ids); i++ {
		low, high := ids[i-1], ids[i]
		if high.n == low.n+1 && low.State == Ongoing && high.State == Ongoing && low.Epoch >= 2 && high.Epoch == 0 {
			found.add(overwritten, low.Entry, "%s is open at epoch %d, and %s at epoch 0", low.ID, low.Epoch, high.ID)
		}
	}
}

func (found *signs) findRewritten(l lane) {
	type reuse struct{ committed, again Entry }
	var reuses []reuse
	for _, id := range l {
		var committed Entry
		for _, entry := range id.seen {
			if !committed.Start.IsZero() && entry.Start.After(committed.Start) && entry.State.Used() {
				reuses, committed = append(reuses, reuse{committed, entry}), Entry{}
			}
			if entry.State == CompleteCommit {
				committed = entry
			}
		}
	}
	for _, first := range reuses {
		between := func(e Entry) bool {
			return e.State == CompleteCommit && e.Start.After(first.committed.Start) && e.Start.Before(first.again.Start)
		}
		if first.committed.Epoch >= 2*loopRestarts && !slices.ContainsFunc(l, func(id slot) bool { return slices.ContainsFunc(id.seen, between) }) {
			found.add(undone, first.committed, "%s was committed and at once used again", first.committed.ID)
		}
		for _, second := range reuses {
			if !second.committed.Start.Before(first.again.Start) {
				found.add(rewritten, second.committed, "%s and %s were each committed and then used again", first.committed.ID, second.committed.ID)
				return
			}
		}
	}
}

// findOutrun sees a writer whose transactions the coordinator does not show, such as one without input.
func (found *signs) findOutrun(l lane, samples []Sample) {
	var made reading
	var madeBy time.Time
	for i := 1; i < len(samples); i++ {
		ids := l.in(samples[i])
		// Probing would have raised the epoch of the id before, or of this one.
		untouched := func(n int64) bool {
			return slices.ContainsFunc(ids, func(r reading) bool { return r.n == n && r.Epoch == 0 })
		}
		for _, r := range ids {
			if !madeBy.IsZero() && r.n < made.n-1 && r.State.Used() && r.Start.After(madeBy) && untouched(made.n) && untouched(made.n-1) {
				found.add(outrun, r.Entry, "%s began after another writer had gone on to %s", r.ID, made.ID)
				madeBy = time.Time{}
			}
		}
		for _, r := range ids {
			if before, read := samples[i-1].IDs[r.ID]; read && before.State == Absent {
				made, madeBy = r, samples[i].At
			}
		}
	}
}
