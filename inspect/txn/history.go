package txn

import (
	"slices"
	"time"

	"example.com/fkinspect/inspect"
)

// minWatch is how long something must stand still before that counts as observed.
const minWatch = time.Second

// A history is what the samples, taken together, show of one id.
type history struct {
	// seen holds the entries in order, each differing from the one before in
	// its state, epoch or start.
	seen     []Entry
	last     Entry
	firstAt  time.Time
	steadyAt time.Time     // when it was first seen as it last was
	watched  time.Duration // from the first sample that has the id to the last

	appeared bool // it began after the scan, which had not asked for it
	written  bool // its transaction gained records or partitions between samples
	timedOut bool // the broker aborted it between samples
}

// stillOpen reports whether the transaction that was first seen has yet to end.
func (h *history) stillOpen() bool {
	first := h.seen[0]
	return first.State.Open() && (!h.changed() || h.last.State.Preparing() && h.last.Start.Equal(first.Start))
}

// steadyFor returns how long the id has been seen in its latest state.
func (h *history) steadyFor() time.Duration { return h.watched - h.steadyAt.Sub(h.firstAt) }

// changed reports whether the id is no longer as it was first seen.
func (h *history) changed() bool { return len(h.seen) > 1 }

// moved reports whether a writer did something with the id. A timeout is the broker's doing.
func (h *history) moved() bool { return h.appeared || h.written || h.changed() && !h.timedOut }

// histories folds the samples into a history for each id.
func histories(samples []Sample, grown []map[int64]bool) map[string]*history {
	all := make(map[string]*history, len(samples[0].IDs))
	for i, sample := range samples {
		for id, entry := range sample.IDs {
			if h := all[id]; h != nil {
				h.record(entry, sample.At, grown[i][entry.ProducerID])
			} else {
				all[id] = &history{seen: []Entry{entry}, last: entry, firstAt: sample.At, steadyAt: sample.At, appeared: i > 0 && entry.Start.After(samples[0].At)}
			}
		}
	}
	return all
}

func (h *history) record(entry Entry, at time.Time, grown bool) {
	switch {
	case !entry.Same(h.last):
		first := h.seen[0]
		h.timedOut = first.State == Ongoing && entry.State.aborted() && entry.Start.Equal(first.Start) && at.After(first.Deadline())
		h.seen, h.steadyAt = append(h.seen, entry), at
	case entry.State == Ongoing:
		added := slices.ContainsFunc(entry.Partitions, func(p inspect.Partition) bool { return !h.last.Holds(p) })
		h.written = h.written || grown || added
	}
	h.last, h.watched = entry, at.Sub(h.firstAt)
}

// growth returns, for each sample, the producers that have added records to a
// transaction since the sample before.
func growth(samples []Sample) []map[int64]bool {
	grown := make([]map[int64]bool, len(samples))
	for i := 1; i < len(samples); i++ {
		grown[i] = map[int64]bool{}
		for writer, write := range samples[i].Writes {
			if before, seen := samples[i-1].Writes[writer]; seen && before.StartOffset == write.StartOffset && before.LastSequence != write.LastSequence {
				grown[i][writer.ProducerID] = true
			}
		}
	}
	return grown
}

// transactions counts the different transactions that the id was seen with.
func (h *history) transactions() int {
	count := 0
	for i, entry := range h.seen {
		if !entry.Start.IsZero() && (i == 0 || !entry.Start.Equal(h.seen[i-1].Start)) {
			count++
		}
	}
	return count
}
