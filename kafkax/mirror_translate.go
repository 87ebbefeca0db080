package kafkax

import (
	"context"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/mirror"
)

// twinWindow is how far before a record the source is searched for an identical one.
const twinWindow = 5000

// translate gives each position its start on the standby: the first copy of the
// next record if both clusters can show it, and else an offset that is surely no later.
func (m *comparison) translate(ctx context.Context) {
	positions := filter(m.Positions, func(p *mirror.Position) bool { return p.Target != nil })
	if m.primary != nil {
		// Records that the primary has deleted may still be on the standby, and must not be passed over.
		visible := filter(positions, func(p *mirror.Position) bool {
			_, current := m.commits[p.Group] // else the group may have read on since MirrorMaker last saw it
			return (current || p.Group == "") && p.Offset != nil && p.Backlog != nil && *p.Offset >= p.Source.Start && *p.Offset <= p.Source.End
		})
		m.countAhead(ctx, visible)
		m.locate(ctx, m.nextRecords(ctx, visible))
	}
	m.anchor(ctx, filter(positions, func(p *mirror.Position) bool { return p.Start == nil }))
}

// countAhead counts the committed records that a reader has passed and the mirror has not.
func (m *comparison) countAhead(ctx context.Context, positions []*mirror.Position) {
	cursors := map[*mirror.Position]*cursor{}
	for _, p := range positions {
		if first := p.Backlog.First; first != nil && first.Offset < *p.Offset {
			cursors[p] = stretch{p.Partition, first.Offset, *p.Offset}.cursor(func(*kgo.Record) bool { p.Ahead++; return true })
		}
	}
	m.primary.readWithin(ctx, slices.Collect(maps.Values(cursors)), readCommitted, stepBudget)
	for p, c := range cursors {
		p.Ahead += c.end - c.next
	}
}

// nextRecords finds the first record at or after each position that is committed,
// or may yet be. It is nil if there is none, and absent if that is not known.
func (m *comparison) nextRecords(ctx context.Context, positions []*mirror.Position) map[*mirror.Position]*mirror.Record {
	committed, open := map[*mirror.Position]*search{}, map[*mirror.Position]*search{}
	for _, p := range positions {
		committed[p] = &search{stretch: stretch{p.Partition, *p.Offset, p.Source.Stable}}
	}
	m.primary.scan(ctx, searchesOf(committed), readCommitted)
	for p, q := range committed {
		if q.exhausted() {
			open[p] = &search{stretch: stretch{p.Partition, max(*p.Offset, p.Source.Stable), p.Source.End}}
		}
	}
	m.primary.scan(ctx, searchesOf(open), readUncommitted)
	maps.Copy(committed, open)

	next := map[*mirror.Position]*mirror.Record{}
	for p, q := range committed {
		if q.found != nil || q.exhausted() {
			next[p] = q.found
		}
	}
	return next
}

// locate starts each position at the first copy of its next record, or where that will arrive.
func (m *comparison) locate(ctx context.Context, next map[*mirror.Position]*mirror.Record) {
	copies, twins := map[*mirror.Position]*search{}, map[*mirror.Position]*search{}
	for p, record := range next {
		certain := !p.Recopying && !p.Backlog.Ambiguous
		switch {
		case record == nil || certain && (p.Match() == nil || record.Offset > p.Match().Offset):
			p.StartAt(p.Target.Stable, exactIf(p.Ahead == 0 && (certain || p.Lag().Records == 0)))
		case p.Last == nil || p.Last.Restamped || record.Millis < 0:
		case p.Recopying && (p.Target.Start > 0 || p.Of.TargetSettings.Compacted()): // the first copy may be gone
		default:
			copies[p] = &search{stretch: stretch{p.TargetPartition(), p.Target.Start, p.Target.Stable}, like: record}
			twins[p] = &search{stretch: stretch{p.Partition, max(p.Source.Start, record.Offset-twinWindow), record.Offset}, like: record}
		}
	}
	m.standby.find(ctx, searchesOf(copies), readCommitted)
	m.primary.find(ctx, searchesOf(twins), readUncommitted)

	// A stray timestamp can put the index far off. Unless a second copy is under way, any copy is safe.
	var again []*search
	for p, q := range copies {
		if anchor := p.Anchor(nil); q.found == nil && !p.Recopying && !q.cursor.failed && anchor > q.cursor.next {
			q.from, again = anchor, append(again, q)
		}
	}
	m.standby.scan(ctx, again, readCommitted)

	for p, q := range copies {
		if q.found == nil {
			continue
		}
		unique := twins[p].exhausted()
		p.StartAt(q.found.Offset, exactIf(unique && !p.Replays(q.found.Offset)))
		if unique {
			p.Ahead = 0 // it was a second copy that trailed
		}
	}
}

func exactIf(exact bool) inspect.Exactness {
	if exact {
		return inspect.Exact
	}
	return inspect.AtMost
}
