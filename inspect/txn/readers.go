package txn

import (
	"slices"

	"example.com/fkinspect/inspect"
)

// readers finds the groups that a partition's last stable offset stops.
type readers struct {
	byTopic map[string][]string
	stopped map[inspect.Partition][]string // forty subtasks of one job ask about the same partitions
}

func newReaders(commits map[string]map[inspect.Partition]int64) readers {
	r := readers{byTopic: map[string][]string{}, stopped: map[inspect.Partition][]string{}}
	for group, offsets := range commits {
		for p := range offsets {
			if known := r.byTopic[p.Topic]; len(known) == 0 || known[len(known)-1] != group {
				r.byTopic[p.Topic] = append(known, group)
			}
		}
	}
	return r
}

// stoppedAt returns the groups that read the partition's topic and are not past
// its last stable offset, as a read_uncommitted one soon is. A group with no
// commit on the partition counts: Flink commits none for one it has not read.
func (a *Assessment) stoppedAt(p inspect.Partition) []string {
	bounds, read := a.Bounds[p]
	if groups, known := a.readers.stopped[p]; known || !read {
		return groups
	}
	groups := slices.DeleteFunc(slices.Clone(a.readers.byTopic[p.Topic]), func(group string) bool {
		return a.Commits[group][p] > bounds.ReadableEnd()
	})
	a.readers.stopped[p] = groups
	return groups
}

// BlockedGroups returns the groups that these writers stop, or nil if groups were not read.
func (a *Assessment) BlockedGroups(writers []Writer) []string {
	if a.Commits == nil {
		return nil
	}
	groups := []string{}
	for _, w := range writers {
		groups = append(append(groups, a.stoppedAt(w.Partition)...), a.Pending[w]...)
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}
