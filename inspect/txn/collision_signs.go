package txn

import (
	"fmt"
	"slices"
	"time"

	"example.com/fkinspect/inspect"
)

// A signKind is something that the ids of one subtask show and one writer does not do.
type signKind struct {
	// suspect and confirm are how many transactions must show it for each confidence. Zero is never.
	suspect, confirm int
	name             string
}

var (
	// A transaction took records after the next had begun. One writer flushes first.
	overlapping = signKind{name: "overlapping", confirm: 1}
	// A higher id began between two neighbouring ones. One writer only moves up,
	// and when a restart takes it back, it erases the ids above.
	interleaved = signKind{name: "interleaved", suspect: 1}
	// The same, where the higher id is committed. Only a restore from an old
	// checkpoint goes back past a commit, and that explains it once.
	interleavedCommit = signKind{name: "interleaved commit", confirm: 2}
	// A committed id was used again, and so was one that was committed after that.
	rewritten = signKind{name: "rewritten", confirm: 1}
	// The newest commit's id was used again, after several restarts. Two jobs that
	// keep fencing each other do that; one job restores from that commit or later.
	undone = signKind{name: "undone", suspect: 1}
	// An open id was taken from a writer that is at the next one. This is the
	// lockstep that loses every record. A retried InitProducerId could mimic it once.
	overwritten = signKind{name: "overwritten", suspect: 1, confirm: 2}
	// A POOLING slot was taken from its transaction while an older one stayed
	// open. One writer ends them in order, though a restart could mimic it once.
	taken = signKind{name: "taken", suspect: 2}
	// Two transactions stayed open together. A slow checkpoint does that too, so it only prolongs the watch.
	crowded = signKind{name: "crowded"}
)

// A sign is one transaction that shows a signKind.
type sign struct {
	kind  signKind
	id    string
	start time.Time
	words string
}

type signs []sign

func (found *signs) add(kind signKind, e Entry, format string, args ...any) {
	if !slices.ContainsFunc(*found, func(s sign) bool { return s.kind == kind && s.id == e.ID && s.start.Equal(e.Start) }) {
		*found = append(*found, sign{kind, e.ID, e.Start, fmt.Sprintf(format, args...)})
	}
}

// verdict returns how sure the signs make a collision, and the deciding one in words.
func (found signs) verdict() (confidence inspect.Confidence, words string) {
	counts := map[signKind]int{}
	for _, s := range found {
		switch counts[s.kind]++; counts[s.kind] {
		case s.kind.confirm:
			return inspect.Confirmed, s.words
		case s.kind.suspect:
			confidence, words = inspect.Suspected, s.words
		}
	}
	return confidence, words
}

// A reading is one id in one sample.
type reading struct {
	n int64
	Entry
}

func (l lane) in(sample Sample) []reading {
	readings := make([]reading, 0, len(l))
	for _, id := range l {
		if entry := sample.IDs[id.last.ID]; entry.State != Absent {
			readings = append(readings, reading{id.n, entry})
		}
	}
	return readings
}

// signsIn reads each sample on its own, since what a restart erases between two is no evidence.
func (s *Sink) signsIn(l lane, samples []Sample, grown []map[int64]bool) signs {
	var found signs
	var open []reading // in the sample before
	for i, sample := range samples {
		if len(open) > 1 && i > 1 { // the scan reads ids and partitions at once, so it cannot say which came first
			found.findOverlapping(open, grown[i], s.Pooling)
		}
		ids := l.in(sample)
		if s.Pooling {
			found.findTaken(open, sample)
		} else {
			found.findInterleaved(ids, sample.At, s.Interval)
			found.findOverwritten(ids)
		}
		open = slices.DeleteFunc(ids, func(r reading) bool { return r.State != Ongoing })
	}
	if !s.Pooling {
		found.findRewritten(l)
	}
	return found
}

func (found *signs) findOverlapping(open []reading, grown map[int64]bool, pooling bool) {
	for _, x := range open {
		if !grown[x.ProducerID] {
			continue
		}
		for _, y := range open {
			// A higher id that began earlier may be a leftover, unless it grows too.
			next := y.Start.After(x.Start) && (pooling || y.n > x.n)
			if next || y.n > x.n && grown[y.ProducerID] {
				found.add(overlapping, x.Entry, "%s and %s were written at the same time", x.ID, y.ID)
			}
		}
	}
}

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

func (found *signs) findTaken(open []reading, later Sample) {
	for _, older := range open {
		for _, newer := range open {
			now, read := later.IDs[newer.ID]
			switch {
			case !read || !newer.Start.After(older.Start) || !later.IDs[older.ID].Same(older.Entry):
			case now.Start.Equal(newer.Start):
				found.add(crowded, newer.Entry, "%s and %s stayed open together", older.ID, newer.ID)
			default:
				found.add(taken, newer.Entry, "%s was taken over while the older %s stayed open", newer.ID, older.ID)
			}
		}
	}
}
