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
	first, last Entry
	watched     time.Duration // from the first sample that has the id to the last
	firstAt     time.Time
	// changes counts the samples in which its state, epoch or start differed from the one before.
	changes int
	// written reports that its transaction gained records or partitions between samples.
	written bool
}

func (h *history) moved() bool { return h.changes > 0 || h.written }

// histories folds the samples into a history for each id.
func histories(samples []Sample) map[string]*history {
	all := make(map[string]*history, len(samples[0].IDs))
	sequences := map[Writer]int32{}
	for i, sample := range samples {
		grew := map[int64]bool{}
		for writer, write := range sample.Writes {
			if before, seen := sequences[writer]; seen && before != write.LastSequence {
				grew[writer.ProducerID] = true
			}
			sequences[writer] = write.LastSequence
		}
		for id, entry := range sample.IDs {
			h := all[id]
			if h == nil {
				h = &history{first: entry, last: entry, firstAt: sample.At}
				all[id] = h
				// An id that only a later sample asked for is new if it began since the scan.
				if i > 0 && entry.Start.After(samples[0].At) {
					h.changes++
				}
			}
			h.record(entry, sample.At, grew[entry.ProducerID])
		}
	}
	return all
}

func (h *history) record(entry Entry, at time.Time, grew bool) {
	if !entry.Same(h.last) {
		h.changes++
	} else if entry.State == Ongoing {
		added := slices.ContainsFunc(entry.Partitions, func(p inspect.Partition) bool { return !h.last.Holds(p) })
		h.written = h.written || grew || added
	}
	h.last, h.watched = entry, at.Sub(h.firstAt)
}
