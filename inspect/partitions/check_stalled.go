package partitions

import (
	"fmt"
	"time"

	"example.com/fkinspect/inspect"
)

// alignmentLead is how far ahead of a sibling a partition must be for watermark alignment to explain a pause.
const alignmentLead = 10 * time.Second

// stalledCheck reports a partition that is behind and stands still while others
// of its topic advance. It must not flag a quiet partition, one whose subtask
// commits a few seconds after the others, a group that stands still as a whole,
// or a partition that watermark alignment has paused for being ahead.
var stalledCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "partition-stalled",
		Article: "consumer-lag",
		Finds:   "A partition has a backlog and stands still, while its siblings advance.",
	},
	Judge: eachPlace((*place).stalled, func(p *place, f *inspect.Finding) {
		sibling := p.reader.movers[p.Topic].busiest
		f.Severity = inspect.Critical
		f.Summary = fmt.Sprintf("Group %s stands still on %s, with %s unread for %s, while it advances on partition %d.",
			p.reader.Name, p.Partition, p.Backlog.Size(), inspect.Span(p.wait), sibling.Number)
		p.noteWait(f)
		f.Note("unchanged for", inspect.Span(p.progress.over))

		f.Confidence, f.Settle = inspect.Confirmed, ""
		if sibling.progress.moves == 1 {
			f.Suspect("Subtasks commit at slightly different times. Watch for two checkpoints with --observe.")
		}
	}),
}

// movers sums up the places of one topic that have advanced.
type movers struct {
	busiest *place
	// hindmost is the oldest time at which one of them is still working through a backlog.
	hindmost time.Time
}

func moversOf(places []*place) movers {
	var m movers
	for _, p := range places {
		if p.progress.moves == 0 {
			continue
		}
		if m.busiest == nil || p.progress.moves > m.busiest.progress.moves {
			m.busiest = p
		}
		if p.wait > 0 && (m.hindmost.IsZero() || p.since.Before(m.hindmost)) {
			m.hindmost = p.since
		}
	}
	return m
}

func (p *place) stalled() bool {
	others := p.reader.movers[p.Topic]
	if others.busiest == nil || p.progress.moves > 0 || !p.behind() {
		return false
	}
	return others.hindmost.IsZero() || p.since.Sub(others.hindmost) < alignmentLead
}
