package kafkax

import (
	"context"
	"slices"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/mirror"
)

// anchor starts each position where MirrorMaker's own topics say. They may point
// into a second copy that a crash cut short, which the syncs that survive need
// not show. So the start moves back to the first copy of the records there.
func (m *comparison) anchor(ctx context.Context, positions []*mirror.Position) {
	m.auditTranslations(ctx, positions)
	before, at := map[*mirror.Position]*search{}, map[*mirror.Position]*search{}
	for _, p := range positions {
		p.StartAt(p.Anchor(m.Ledger.Translations[p.TargetPartition()]), inspect.AtMost)
		if start := *p.Start; start > p.Target.Start && p.Last != nil && !p.Last.Restamped && !p.Last.Transactional {
			before[p] = &search{stretch: stretch{p.TargetPartition(), start - 1, start}}
			at[p] = &search{stretch: stretch{p.TargetPartition(), start, p.Target.Stable}}
		}
	}
	m.standby.scan(ctx, slices.Concat(searchesOf(before), searchesOf(at)), readCommitted)

	for past, probes := range []map[*mirror.Position]*search{at, before} {
		firsts := map[*mirror.Position]*search{}
		for p, probe := range probes {
			if probe.found != nil {
				firsts[p] = &search{stretch: stretch{p.TargetPartition(), p.Target.Start, probe.found.Offset}, like: probe.found}
			} else if probe.cursor.failed {
				p.StartAt(p.Target.Start, inspect.AtMost)
			}
		}
		m.standby.find(ctx, searchesOf(firsts), readCommitted)
		for p, q := range firsts {
			first := q.cursor.next // no copy comes before what was read in vain
			if q.found != nil {
				first = q.found.Offset
			}
			p.StartAt(min(*p.Start, first+int64(past)), inspect.AtMost)
		}
	}
}

// auditTranslations finds the copies that are younger than MirrorMaker's translations
// into them. Only the syncs say so outright, and by default they are lost with the primary.
func (m *comparison) auditTranslations(ctx context.Context, positions []*mirror.Position) {
	// A transactional mirror leaves markers, so the offset just before a translation may hold no record.
	const lookBack = 4
	oldest, probes := map[*mirror.Copy]mirror.Translation{}, map[*mirror.Copy]*search{}
	for _, p := range positions {
		if t, ok := p.OldestTranslation(m.Ledger.Translations[p.TargetPartition()]); ok && len(p.Syncs) == 0 {
			oldest[p.Copy] = t
			probes[p.Copy] = &search{stretch: stretch{p.TargetPartition(), max(p.Target.Start, t.Target-lookBack), t.Target}}
		}
	}
	m.standby.scan(ctx, searchesOf(probes), readUncommitted)
	for c, probe := range probes {
		c.Truncated = probe.cursor.failed || probe.found != nil && oldest[c].Predates(*probe.found)
	}
}
