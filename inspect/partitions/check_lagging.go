package partitions

import (
	"fmt"
	"time"

	"example.com/fkinspect/inspect"
)

// laggingCheck reports a backlog that has waited longer than the limit. It must
// not flag the markers and aborted records past a healthy reader's commit, a
// reader that is one checkpoint behind, however long that is, records with old
// event times that have just arrived, or a transaction that has just committed.
var laggingCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "partition-lagging",
		Article: "consumer-lag",
		Finds:   "A partition's first unread record has waited longer than --max-lag.",
	},
	Judge: eachPlace(func(p *place) bool { return p.behind() && !p.stalled() }, func(p *place, f *inspect.Finding) {
		f.Summary = fmt.Sprintf("Group %s is %s behind on %s, with %s unread.",
			p.reader.Name, inspect.Span(p.wait), p.Partition, p.Backlog.Size())
		p.noteWait(f)

		r := p.reader
		switch {
		case p.progress.moves > 0:
			f.Note("advanced", inspect.Count(p.progress.advanced, "offset")+" in "+inspect.Span(p.progress.over))
		case r.cadence.silentFor(r.snapshot.MaxLag, r.snapshot.Now):
			f.Names = map[string]string{"stopped": "yes"}
		case p.progress.over > 0:
			f.Note("unchanged for", inspect.Span(p.progress.over))
		}
	}),
}

func (p *place) behind() bool { return !p.unassigned() && p.waitedOver(p.reader.snapshot.MaxLag) }

// age is how long ago the first unread record came, with no allowance made.
func (p *place) age() time.Duration { return p.reader.snapshot.Now.Sub(p.since) }
