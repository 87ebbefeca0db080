package partitions

import (
	"fmt"

	"example.com/fkinspect/inspect"
)

// fewOffsets is as many as the markers of a partition's last transactions may take up.
const fewOffsets = 64

// overrunCheck reports a commit that is no longer in the log. Flink commits the
// offset after the last record, so a healthy job on a quiet transactional topic
// is overrun by a marker or a few once retention deletes them. Nothing is left
// to show what the offsets were, so those cases are notes.
var overrunCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "partition-overrun",
		Article: "retention-overtakes-reader",
		Finds:   "The group's offset is no longer in the log.",
	},
	Judge: eachPlace((*place).overrun, func(p *place, f *inspect.Finding) {
		f.Severity, f.Confidence = inspect.Critical, inspect.Confirmed
		if p.Committed > p.Bounds.End {
			f.Summary = fmt.Sprintf("Group %s has committed offset %d on %s, whose log ends at %d.",
				p.reader.Name, p.Committed, p.Partition, p.Bounds.End)
			f.Names = map[string]string{"beyond_end": "yes"}
			f.Problem = "beyond the end"
			return
		}

		lost := p.Bounds.Start - p.Committed
		f.Summary = fmt.Sprintf("%s of %s, from %d on, went from the log before group %s had committed them.",
			inspect.Count(lost, "offset"), p.Partition, p.Committed, p.reader.Name)
		if plainTopic := p.Backlog.Found && !p.Backlog.Transactional; plainTopic || lost > fewOffsets {
			return
		}
		f.Suspect("They may have been transaction markers, which hold no data. Look for an offset reset in the job's log.")
		if caughtUp := p.reader.cadence.interval > 0 && !p.behind(); lost == 1 || caughtUp {
			f.Severity = inspect.Info
		}
	}),
}

func (p *place) overrun() bool {
	return p.Committed != NoCommit && (p.Committed < p.Bounds.Start || p.Committed > p.Bounds.End)
}
