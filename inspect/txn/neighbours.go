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
	// farLookBack is how far a look back goes when the nearest ids do not tell enough.
	farLookBack = 512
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
			top := slices.Max(open[subtask])
			w.trail(prefix, subtask, top+lookAhead)
			w.beforePause(Name{prefix, subtask, top})
			w.behindFronts(prefix, subtask, open[subtask])
		}
	}
}

// beforePause looks further back for the interval of a job that has had little
// input, once its transaction is old enough for that to matter.
func (w wanted) beforePause(open Name) {
	if w.sample.At.Sub(w.sample.IDs[open.String()].Start) < minFailAge/2 {
		return
	}
	for back := int64(2); back <= longLookBack; back++ {
		if state := w.sample.IDs[Name{open.Prefix, open.Subtask, open.N - back}.String()].State; state == Absent || state.Used() {
			return
		}
	}
	w.span(open.Prefix, open.Subtask, open.N-farLookBack, open.N)
}

// behindFronts looks further back, in growing strides, from open ids that lie
// apart. They may be two writers', one far quicker than the other.
func (w wanted) behindFronts(prefix string, subtask int32, open []int64) {
	low, high := slices.Min(open), slices.Max(open)
	if high-low <= int64(len(open)) {
		return
	}
	for back := int64(longLookBack); back <= 4*farLookBack; back += back / 3 {
		w.span(prefix, subtask, low-back, low-back)
		w.span(prefix, subtask, high-back, high-back)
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
