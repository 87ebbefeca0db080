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
	// A new id was made at the top, and a lower one then began. One writer goes back only by
	// restarting, which erases the ids above, unless a missing id stops it. That explains it once.
	outrun = signKind{name: "outrun", suspect: 1, confirm: 2}
	// A POOLING slot was taken from its transaction while an older one stayed
	// open. One writer ends them in order, though a restart could mimic it once.
	taken = signKind{name: "taken", suspect: 2}
	// POOLING transactions were aborted before and after a commit. A job in a restart
	// loop commits nothing, and one that commits rarely fails twice within a watch.
	unsteady = signKind{name: "unsteady", suspect: 1}
	// A POOLING transaction was aborted. Any restart does that, so it only prolongs the watch.
	broken = signKind{name: "broken"}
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
	if s.Pooling {
		found.findUnsteady(l)
	} else {
		found.findRewritten(l)
		found.findOutrun(l, samples)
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
