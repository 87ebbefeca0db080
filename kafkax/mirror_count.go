package kafkax

import (
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect/mirror"
)

// nearEnd is how many offsets from its end a healthy mirror is taken to be, as a last guess.
const nearEnd = 1000

// A count is one pass over a source, to the last copied record and then to the end.
type count struct {
	*mirror.Copy
	tally  mirror.Tally
	cursor *cursor
	// guesses holds the offsets to look for that record from next, and floor the least that can hold it.
	guesses []int64
	floor   int64
}

func (m *comparison) newCount(c *mirror.Copy, from int64, tally mirror.Tally) *count {
	n := &count{Copy: c, tally: tally}
	if m.Checkpoint != nil {
		n.tally.Promised = m.Checkpoint.Transactions
	}
	n.cursor = stretch{c.Partition, from, c.Source.End}.cursor(func(record *kgo.Record) bool {
		if record.Attrs.IsControl() {
			n.tally.Marker(record.ProducerID, commitMarker(record), record.Timestamp)
			return true
		}
		matched := n.tally.Matched()
		n.tally.Record(fingerprint(record))
		return n.tally.Matched() == matched // pause, so that finding does not compete with counting for the budget
	})
	n.cursor.markers = true
	return n
}

// count finds each target's last record in the source, and counts what follows it.
func (m *comparison) count(ctx context.Context, copies []*mirror.Copy) {
	counts := m.match(ctx, filter(copies, func(c *mirror.Copy) bool { return c.Last != nil }))
	ambiguous := map[*mirror.Copy]bool{}
	for _, c := range copies {
		if from, unsure, ok := c.CountFrom(); ok && (c.Last == nil || c.Unmatched) {
			counts, ambiguous[c] = append(counts, m.newCount(c, from, mirror.Tally{})), unsure
		}
	}
	var placed []*count
	for _, n := range m.finish(ctx, counts) {
		n.Backlog = n.backlog()
		if !n.Backlog.Ambiguous {
			n.Backlog.Ambiguous = ambiguous[n.Copy]
		} else if from, skip, ok := n.Place(); ok {
			placed = append(placed, m.newCount(n.Copy, from, mirror.Tally{Last: n.Last, Placed: true, Skip: skip}))
		}
	}

	// Where several records match, MirrorMaker's own topics may say which it is.
	m.primary.readWithin(ctx, cursorsOf(placed), readUncommitted, stepBudget)
	for _, n := range m.finish(ctx, filter(placed, func(n *count) bool { return n.tally.Matched() })) {
		if backlog := n.backlog(); !backlog.Ambiguous {
			n.Backlog = backlog
		}
	}
}

func (n *count) backlog() *mirror.Backlog { return n.tally.Backlog(max(0, n.cursor.end-n.cursor.next)) }

// finish reads on from the matches, and returns the counts that did not fail.
func (m *comparison) finish(ctx context.Context, counts []*count) []*count {
	for _, n := range counts {
		n.cursor.stopped = false
	}
	m.primary.readWithin(ctx, cursorsOf(counts), readUncommitted, countBudget)
	return filter(counts, func(n *count) bool { return !n.cursor.failed })
}

// match returns a count that has reached the last copied record, for each copy where that was found.
func (m *comparison) match(ctx context.Context, copies []*mirror.Copy) (matched []*count) {
	floors := map[*mirror.Copy]*search{}
	for _, c := range copies {
		floors[c] = &search{stretch: stretch{c.Partition, c.Source.Start, c.Source.End}, like: c.Last}
	}
	m.primary.seek(ctx, filter(searchesOf(floors), func(q *search) bool { return !q.like.Restamped }))

	var open []*count
	for _, c := range copies {
		open = append(open, &count{Copy: c, guesses: guesses(c, floors[c].from), floor: floors[c].from})
	}
	for len(open) > 0 {
		for i, n := range open {
			open[i] = m.newCount(n.Copy, n.guesses[0], mirror.Tally{Last: n.Last})
			open[i].guesses, open[i].floor = n.guesses, n.floor
		}
		m.primary.readWithin(ctx, cursorsOf(open), readUncommitted, stepBudget)
		open = slices.DeleteFunc(open, func(n *count) bool {
			if n.tally.Matched() {
				matched = append(matched, n)
				return true
			}
			n.Searched = n.guesses[0] == n.floor && n.cursor.next >= n.cursor.end
			n.guesses = n.guesses[1:]
			n.Unmatched = !n.cursor.failed && (n.Searched || len(n.guesses) == 0)
			return n.Unmatched || n.cursor.failed
		})
	}
	return matched
}

// guesses lists where to look for the last copied record from, best first. The
// timestamp index is a poor guide if markers or stray records are stamped later than it.
func guesses(c *mirror.Copy, floor int64) []int64 {
	var all []int64
	add := func(offset int64) {
		if offset > floor && offset < c.Source.End && !slices.Contains(all, offset) {
			all = append(all, offset)
		}
	}
	for _, hint := range slices.Backward(slices.Sorted(slices.Values(c.Hints()))) {
		add(hint)
	}
	all = append(all, floor)
	if !c.Last.Restamped { // by key and value alone, a late guess could find a later twin
		add(c.Last.Offset) // some replicators keep offsets
		add(c.Source.Stable - nearEnd)
	}
	return all
}

func cursorsOf(counts []*count) []*cursor {
	cursors := make([]*cursor, len(counts))
	for i, n := range counts {
		cursors[i] = n.cursor
	}
	return cursors
}
