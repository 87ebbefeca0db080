package partitions

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"example.com/fkinspect/inspect"
)

// expiringShare is how much of a topic's retention a backlog may use up.
const expiringShare = 0.75

// expiringCheck reports a backlog that retention is about to delete. It must
// not flag a reader that is gaining on the log, as a replay from the earliest
// offset does, old events that have just arrived, or a topic that only compacts.
var expiringCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "partition-expiring",
		Article: "retention-overtakes-reader",
		Finds:   "Retention will delete records before the group reads them.",
	},
	Judge: eachPlace(func(p *place) bool { return p.nearRetention() && !p.gaining() }, func(p *place, f *inspect.Finding) {
		f.Severity = inspect.Critical
		p.noteWait(f)
		pace := "is not catching up"
		if !p.paceKnown() {
			f.Confidence, pace = inspect.Suspected, "was not seen to advance"
			f.Settle = "A reader that is catching up looks the same between two checkpoints. Watch for longer than one with --observe."
		}
		f.Summary = fmt.Sprintf("Group %s has %s unread on %s, and %s. %s", p.reader.Name, p.Backlog.Size(), p.Partition, pace, p.deletion())
	}),
}

// paceKnown reports whether a commit, or a long time without one, shows how fast the group reads.
func (p *place) paceKnown() bool {
	s, c := p.reader.snapshot, p.reader.cadence
	return c.interval > 0 || p.progress.moves > 0 || s.Watched > s.MaxLag || c.silentFor(s.MaxLag, s.Now)
}

func (p *place) retention() Retention { return p.reader.snapshot.Retention[p.Topic] }

func (p *place) nearRetention() bool {
	if p.unassigned() && (p.reader.HasMembers || !p.undiscovered()) {
		return false
	}
	age := p.retention().Age
	return age > 0 && p.waitedOver(time.Duration(expiringShare*float64(age))) || p.nearSizeLimit()
}

func (p *place) nearSizeLimit() bool {
	limit := p.retention().Bytes
	return limit > 0 && float64(p.Backlog.Bytes) > expiringShare*float64(limit) && p.waitedOver(p.reader.snapshot.MaxLag)
}

// gaining reports whether the group reads faster than its backlog was written.
func (p *place) gaining() bool {
	return p.progress.advanced > 0 &&
		float64(p.progress.advanced)/p.progress.over.Seconds() > float64(p.Bounds.End-p.From())/p.wait.Seconds()
}

// deletion says when retention deletes the first unread record. Kafka deletes
// whole segments, so the record may well outlive that time.
func (p *place) deletion() string {
	retention, known := p.reader.snapshot.Retention[p.Topic]
	left := retention.Age - p.age()
	switch {
	case !known:
		return ""
	case retention.Age > 0 && left <= 0:
		return fmt.Sprintf("Retention (%s) may delete the first at any moment.", inspect.Span(retention.Age))
	case p.nearSizeLimit():
		return fmt.Sprintf("They take about %s, and retention deletes the first once the partition exceeds %s.",
			humanize.IBytes(uint64(p.Backlog.Bytes)), humanize.IBytes(uint64(retention.Bytes)))
	case retention.Age > 0:
		return fmt.Sprintf("Retention (%s) may delete the first in %s, at %s.",
			inspect.Span(retention.Age), inspect.Span(left), inspect.Moment(p.since.Add(retention.Age)))
	case retention.Bytes > 0:
		return fmt.Sprintf("Retention deletes the first once the partition exceeds %s.", humanize.IBytes(uint64(retention.Bytes)))
	default:
		return "Retention does not delete them."
	}
}
