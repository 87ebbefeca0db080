package txn

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A Census is the listing of ids by prefix. A listing gives only the state of
// each id, and a sink leaves millions, so only a few are then described.
type Census struct {
	Prefixes map[string]*Listing
	// Strangers holds the ids of other shapes that begin with a queried prefix.
	Strangers []string
	// Partial holds the queried prefixes whose listing may lack ids, and a gap says why.
	Partial map[string]bool
	// Others names every prefix of the cluster. It is read only to suggest one
	// in place of a prefix that is expected and unused.
	Others []string
}

// A Listing holds the ids of one prefix.
type Listing struct {
	IDs     int
	Pooling bool

	subtasks map[int32][]listed
}

type listed struct {
	n                  int64
	committed, aborted bool
	used               bool
}

// Pattern returns a regular expression for the ids that the query needs listed,
// or "" for all. Besides those that begin with a queried prefix, they are those
// of a shorter prefix that it begins with.
func (q Query) Pattern() string {
	if q.AllPrefixes {
		return ""
	}
	var choices []string
	for _, prefix := range q.Prefixes {
		// One nested group costs the broker far less than a choice for each length.
		var nested strings.Builder
		for _, r := range prefix {
			nested.WriteString(regexp.QuoteMeta(string(r)) + `(?:-\d+-\d+|`)
		}
		choices = append(choices, nested.String()+".*"+strings.Repeat(")", len([]rune(prefix))))
	}
	return "(?s)" + strings.Join(choices, "|")
}

// Add counts an id if the query needs it, as brokers before 4.1 ignore the
// pattern. It reports whether the id is under a queried prefix.
func (c *Census) Add(q Query, id string, state State) (queried bool) {
	name, ok := ParseName(id)
	if !ok {
		if slices.ContainsFunc(q.Prefixes, func(p string) bool { return strings.HasPrefix(id, p) }) {
			c.Strangers = append(c.Strangers, id)
		}
		return false
	}
	listing := c.Prefixes[name.Prefix]
	if listing == nil {
		if !q.AllPrefixes && !slices.ContainsFunc(q.Prefixes, func(p string) bool { return nested(p, name.Prefix) || p == name.Prefix }) {
			return false
		}
		listing = &Listing{subtasks: map[int32][]listed{}}
		c.Prefixes[name.Prefix] = listing
	}
	listing.IDs++
	listing.Pooling = listing.Pooling || name.N == 0
	listing.subtasks[name.Subtask] = append(listing.subtasks[name.Subtask],
		listed{n: name.N, committed: state == CompleteCommit, aborted: state == CompleteAbort, used: state.Used()})
	return slices.Contains(q.Prefixes, name.Prefix)
}

// nested reports whether one prefix begins the other, longer one.
func nested(a, b string) bool { return a != b && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a)) }

// Telling returns the listed ids that are worth describing, and the next ones
// that a live writer would create.
func (c *Census) Telling(q Query) []string {
	var ids []string
	for prefix, listing := range c.Prefixes {
		queried := slices.Contains(q.Prefixes, prefix)
		if !queried && !q.AllPrefixes {
			continue
		}
		for rank, subtask := range slices.Sorted(maps.Keys(listing.subtasks)) {
			for _, n := range telling(listing.subtasks[subtask], rank < intervalSubtasks, queried && rank == 0) {
				ids = append(ids, Name{prefix, subtask, n}.String())
			}
		}
	}
	return ids
}

// telling chooses among the ids of one subtask: the newest, the newest used
// ones and those after them, the newest aborted ones, and with everyFront, all that a writer could be at. A job
// that was restored from an old checkpoint is far below the newest, on an id
// that is not committed.
func telling(ids []listed, forInterval, everyFront bool) []int64 {
	slices.SortFunc(ids, func(a, b listed) int { return cmp.Compare(a.n, b.n) })
	newest := ids[len(ids)-1].n
	chosen := []int64{newest + 1, newest + 2}

	const few = 4
	used, aborted := few, few
	if forInterval {
		used = intervalIDs
	}
	nextFront := len(ids) + intervalIDs
	for i, id := range slices.Backward(ids) {
		if !id.committed {
			nextFront = i
		}
		nearFront := nextFront-i <= intervalIDs || i > 0 && !ids[i-1].committed
		if len(ids)-i <= few || (id.used || i > 0 && ids[i-1].used) && used > 0 || id.aborted && aborted > 0 || everyFront && nearFront {
			chosen = append(chosen, id.n)
		}
		if id.used {
			used--
		} else if id.aborted {
			aborted--
		}
	}
	return chosen
}
