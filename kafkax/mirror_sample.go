package kafkax

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/mirror"
	"example.com/fkinspect/internal/wait"
)

// sample takes a fresh look at both logs of each partition.
func (m *comparison) sample(ctx context.Context, copies []*mirror.Copy) {
	var targets, sources []inspect.Partition
	for _, c := range copies {
		if sources = append(sources, c.Partition); !c.Absent {
			targets = append(targets, c.TargetPartition())
		}
	}
	bounds := m.standby.bounds(ctx, targets, &m.standby.gaps)
	for _, c := range copies {
		c.Sample = mirror.Sample{}
		if b, read := bounds[c.TargetPartition()]; read || c.Absent {
			c.Target = &b
		}
	}
	m.readLasts(ctx, filter(copies, func(c *mirror.Copy) bool { return c.Target != nil }))
	if m.primary == nil {
		return
	}

	bounds = m.primary.bounds(ctx, sources, &m.primary.gaps)
	now := m.now()
	for _, c := range copies {
		if b, read := bounds[c.Partition]; read {
			c.Source, c.At = &b, now
		}
	}
	copies = filter(copies, func(c *mirror.Copy) bool { return c.Source != nil && c.Target != nil })
	m.readHeads(ctx, filter(copies, func(c *mirror.Copy) bool { return c.Before == nil }))
	m.count(ctx, copies)
	m.checkRecopying(ctx, copies)
}

// readLasts finds each target's last committed record, looking ever further back
// past markers and aborted records. A target that does not show it counts as unread.
func (m *comparison) readLasts(ctx context.Context, copies []*mirror.Copy) {
	const firstWidth = 2 // a record and its marker
	ends := map[*mirror.Copy]int64{}
	for _, c := range copies {
		ends[c] = c.Target.Stable
	}
	for width := int64(firstWidth); len(ends) > 0; width *= windowGrowth {
		cursors := map[*mirror.Copy]*cursor{}
		for c, end := range ends {
			ends[c] = max(c.Target.Start, end-width)
			cursors[c] = stretch{c.TargetPartition(), ends[c], end}.cursor(func(record *kgo.Record) bool {
				c.Last = new(fingerprint(record))
				return true
			})
		}
		m.standby.readWithin(ctx, slices.Collect(maps.Values(cursors)), readCommitted, searchBudget)

		for c, cursor := range cursors {
			if cursor.next < cursor.end {
				c.Last, c.Target = nil, nil
				if !cursor.failed {
					m.standby.gaps.add(inspect.Limit, "partition", c.TargetPartition().String(), "found no last committed record within the byte budget")
				}
			}
			if c.Target == nil || c.Last != nil || ends[c] == c.Target.Start {
				delete(ends, c)
			}
		}
	}
}

func (m *comparison) readHeads(ctx context.Context, copies []*mirror.Copy) {
	searches := map[*mirror.Copy]*search{}
	for _, c := range copies {
		searches[c] = &search{stretch: stretch{c.Partition, c.Source.Start, c.Source.Stable}}
	}
	m.primary.scan(ctx, searchesOf(searches), readCommitted)
	for c, q := range searches {
		c.Head.Record = q.found
	}
}

// checkRecopying looks on the target for the first record that seems uncopied.
// It is there if the mirror crashed, and has yet to get as far again.
func (m *comparison) checkRecopying(ctx context.Context, copies []*mirror.Copy) {
	searches := map[*mirror.Copy]*search{}
	for _, c := range copies {
		match := c.Match()
		if match == nil || c.Backlog.First == nil || c.Last.Transactional { // an exactly-once mirror repeats nothing
			continue
		}
		// Syncs have to do where records cannot tell.
		c.Recopying = len(c.Syncs) == 0 || c.Rewound(match.Offset)
		if first := c.Backlog.First; !c.Last.Restamped && !c.Last.Copies(*first) {
			searches[c] = &search{stretch: stretch{c.TargetPartition(), c.Target.Start, c.Last.Offset}, like: first}
		}
	}
	m.standby.find(ctx, searchesOf(searches), readCommitted)
	for c, q := range searches {
		if q.found != nil || q.exhausted() && !c.Of.TargetSettings.Compacted() {
			c.Recopying = q.found != nil
		}
	}
}

// watch waits to see whether the mirror moves where records seem late. Their
// timestamps may be event times, or the records released only just now.
func (m *comparison) watch(ctx context.Context, waiting func()) {
	late := filter(m.Copies(), func(c *mirror.Copy) bool { return !c.Absent && c.Late(m.MaxLag) && !c.Held() })
	patience := wait.Budget(ctx, time.Now(), m.Observe, 0.5) // the rest is for the last sample and the start offsets
	if len(late) == 0 || patience <= 0 || m.Drain {
		return
	}
	for _, c := range late {
		c.Before = new(c.Sample)
	}
	end := m.now().Add(patience)
	pollUntil(ctx, time.Now().Add(patience), waiting, func() bool {
		var targets []inspect.Partition
		for _, c := range late {
			targets = append(targets, c.TargetPartition())
		}
		stable, now := m.standby.offsets(ctx, targets, stableOffset, &m.standby.gaps), m.now()

		// Offsets are cheap, and say where another sample could settle the matter.
		m.sample(ctx, filter(late, func(c *mirror.Copy) bool {
			copied := stable[c.TargetPartition()] - c.Target.Stable
			return copied >= c.Lag().Records || copied > 0 && !now.Before(end)
		}))
		for _, c := range late {
			c.Watched = now.Sub(c.Before.At)
		}
		late = filter(late, func(c *mirror.Copy) bool { return c.Late(m.MaxLag) && !c.Held() && !c.ArrivedWhileWatched() })
		return len(late) == 0
	})
}
