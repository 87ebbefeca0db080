package kafkax

import (
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect/mirror"
)

// abortWindow is how many offsets before the last copied record are searched for an abort.
const abortWindow = 5000

// auditHeads looks for each source's first record on the target. Zero lag does not
// show it missing, as it is when the mirror resumes far into a recreated topic.
func (m *comparison) auditHeads(ctx context.Context) {
	heads := map[*mirror.Copy]*search{}
	for _, c := range m.Copies() {
		head := c.Head.Record
		if c.Match() == nil || head == nil || head.Offset > c.Match().Offset || head.Millis < 0 || c.Last.Restamped || c.Of.TargetSettings.Compacted() {
			continue
		}
		heads[c] = &search{stretch: stretch{c.TargetPartition(), c.Target.Start, c.Last.Offset + 1}, like: head}
	}
	m.standby.seek(ctx, searchesOf(heads))
	for c, q := range heads {
		if c.Target.Start > 0 && q.from == c.Target.Start {
			delete(heads, c) // the standby's own retention has got that far
			continue
		}
		for _, sync := range c.Syncs {
			if sync.Source <= c.Head.Offset && sync.Target < q.to {
				q.from = max(q.from, sync.Target)
			}
		}
	}
	m.standby.scan(ctx, searchesOf(heads), readCommitted)
	for c, q := range heads {
		if q.found != nil {
			c.Head.Copy = &q.found.Offset
		}
		if q.found != nil || q.cursor.failed {
			delete(heads, c)
		}
	}
	m.explainHeads(ctx, heads)
}

// explainHeads finds out, for each head that is not on the target, which of the source's records is there instead.
func (m *comparison) explainHeads(ctx context.Context, heads map[*mirror.Copy]*search) {
	oldest := map[*mirror.Copy]*search{}
	for c := range heads {
		if c.Target.Start > 0 {
			oldest[c] = &search{stretch: stretch{c.TargetPartition(), c.Target.Start, c.Target.Stable}}
		}
	}
	m.standby.scan(ctx, searchesOf(oldest), readCommitted)

	inSource := func(c *mirror.Copy, record *mirror.Record, searches map[*mirror.Copy]*search) {
		if record != nil {
			searches[c] = &search{stretch: stretch{c.Partition, c.Source.Start, c.Source.End}, like: record}
		}
	}
	oldestHere, resumed := map[*mirror.Copy]*search{}, map[*mirror.Copy]*search{}
	for c, q := range oldest {
		inSource(c, q.found, oldestHere)
	}
	for c, q := range heads {
		inSource(c, q.first, resumed)
	}
	m.primary.find(ctx, slices.Concat(searchesOf(oldestHere), searchesOf(resumed)), readUncommitted)

	for c, q := range heads {
		// A trimmed target that begins within the source's log has lost the head by itself.
		if o := oldestHere[c]; c.Target.Start > 0 && (o == nil || o.found != nil || o.cursor.failed) {
			continue
		}
		if r := resumed[c]; r != nil && r.found != nil && r.found.Offset > c.Head.Offset {
			c.Head.Resumed = &r.found.Offset
		}
		c.Head.Skipped = c.Head.Resumed != nil || q.exhausted()
	}
}

// auditAborts looks for proof that the mirror reads uncommitted.
func (m *comparison) auditAborts(ctx context.Context) {
	var cursors []*cursor
	aborts := map[*mirror.Copy]*abortFinder{}
	for _, c := range m.Copies() {
		match := c.Match()
		if offset, past := c.PastStable(); past {
			c.Uncommitted = &mirror.Uncommitted{Offset: offset}
		}
		switch {
		case match == nil || c.Head.Skipped || !c.Transactional() && !c.Drifted():
		case c.Backlog.MatchAborted && !c.Backlog.Ambiguous:
			c.Uncommitted = &mirror.Uncommitted{Offset: match.Offset, Aborted: true}
		default:
			aborts[c] = &abortFinder{Copy: c, last: map[int64]mirror.Record{}, named: map[int64]int64{}}
			cursor := stretch{c.Partition, max(c.Source.Start, match.Offset-abortWindow), c.Source.End}.cursor(aborts[c].visit)
			cursor.markers, cursors = true, append(cursors, cursor)
		}
	}
	m.primary.readWithin(ctx, cursors, readUncommitted, stepBudget)

	// A restarted job writes its aborted records again, and the copy may be of those.
	twins, copies := map[*mirror.Copy]*search{}, map[*mirror.Copy]*search{}
	for c, a := range aborts {
		if a.aborted != nil && !a.proved && !c.Last.Restamped {
			twins[c] = &search{stretch: stretch{c.Partition, c.Source.Start, c.Source.Stable}, like: a.aborted}
		}
	}
	m.primary.find(ctx, searchesOf(twins), readCommitted)
	for c, q := range twins {
		if q.exhausted() && !c.Of.SourceSettings.Compacted() {
			copies[c] = &search{stretch: stretch{c.TargetPartition(), c.Target.Start, c.Target.Stable}, like: q.like}
		}
	}
	m.standby.find(ctx, searchesOf(copies), readCommitted)
	for c, q := range copies {
		if q.found != nil {
			c.Uncommitted = &mirror.Uncommitted{Offset: q.like.Offset, Aborted: true}
		}
	}
}

// An abortFinder reads a source up to the last copied record, and on to the markers of what it has read.
type abortFinder struct {
	*mirror.Copy
	// last holds each open transaction's latest record, and named one that a sync names, by producer id.
	last  map[int64]mirror.Record
	named map[int64]int64

	aborted *mirror.Record // the latest
	proved  bool           // a sync names an aborted record
}

func (a *abortFinder) visit(record *kgo.Record) bool {
	id, copied := record.ProducerID, record.Offset <= a.Match().Offset
	switch last, open := a.last[id]; {
	case record.Attrs.IsControl() && open && !commitMarker(record):
		a.aborted = &last
		if offset, named := a.named[id]; named {
			a.Uncommitted, a.proved = &mirror.Uncommitted{Offset: offset, Aborted: true}, true
		}
		fallthrough
	case record.Attrs.IsControl():
		delete(a.last, id)
		delete(a.named, id)
	case record.Attrs.IsTransactional() && copied:
		// A sync follows each marker, so it names the first record of a run.
		if (!open || last.Offset+1 < record.Offset) && a.Names(record.Offset) {
			a.named[id] = record.Offset
		}
		a.last[id] = fingerprint(record)
	}
	return !a.proved && (copied || len(a.last) > 0)
}
