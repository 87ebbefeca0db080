package txn

import (
	"maps"
	"slices"
)

// How many ids are read on each side of an open one. The subtasks that the
// interval is estimated from get the longer look back.
const (
	longLookBack  = 12
	shortLookBack = 2
	lookAhead     = 2
	// An idle job adds an Empty id at each checkpoint. Such a trail is followed
	// in strides that double from this one, since only its end can change.
	firstStride = 16
)

// Neighbours returns the ids that the sample lacks and that would show what the
// writers of the covered transactions have been doing. Call it again once they
// are read, until it returns none. Guessing these names spares the brokers a
// listing of every id.
func (q Query) Neighbours(sample Sample) []string {
	open := map[string]map[int32][]int64{}
	covered := map[string]bool{}
	for id, entry := range sample.IDs {
		if name, ok := ParseName(id); ok && entry.State.Open() {
			if open[name.Prefix] == nil {
				open[name.Prefix] = map[int32][]int64{}
			}
			open[name.Prefix][name.Subtask] = append(open[name.Prefix][name.Subtask], name.N)
			covered[name.Prefix] = covered[name.Prefix] || q.Covers(entry)
		}
	}

	w := wanted{sample: sample, ids: map[string]bool{}}
	for prefix, subtasks := range open {
		if covered[prefix] {
			w.around(prefix, subtasks)
		}
	}
	return slices.Collect(maps.Keys(w.ids))
}

// wanted gathers ids that a sample has yet to read.
type wanted struct {
	sample Sample
	ids    map[string]bool
}

func (w wanted) around(prefix string, open map[int32][]int64) {
	for rank, subtask := range slices.Sorted(maps.Keys(open)) {
		lookBack := int64(shortLookBack)
		if rank < intervalSubtasks {
			lookBack = longLookBack
			w.span(prefix, subtask, 0, 0) // tells POOLING
		}
		for _, n := range open[subtask] {
			w.span(prefix, subtask, n-lookBack, n+lookAhead)
			w.span(prefix, 0, n+1, n+laterCommits+lookAhead)
		}
		if rank == 0 {
			w.trail(prefix, subtask, slices.Max(open[subtask])+lookAhead)
		}
	}
}

// trail follows the ids from n for as long as they exist.
func (w wanted) trail(prefix string, subtask int32, n int64) {
	for stride := int64(firstStride); w.sample.IDs[Name{prefix, subtask, n}.String()].State != Absent; stride *= 2 {
		w.span(prefix, subtask, n+1, n+stride)
		n += stride
	}
}

func (w wanted) span(prefix string, subtask int32, from, to int64) {
	for n := max(from, 0); n <= to && n >= 0; n++ {
		id := Name{prefix, subtask, n}.String()
		if _, read := w.sample.IDs[id]; !read {
			w.ids[id] = true
		}
	}
}
