package txn

import (
	"fmt"
	"time"

	"example.com/fkinspect/inspect"
)

// timedOutCheck reports a transaction that the broker aborted at its timeout.
// It must not flag one that its job aborted on cancelling or restarting: the
// coordinator shows both as CompleteAbort, and only the time of the marker
// differs. The evidence lasts until a restart reuses the id.
var timedOutCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "txn-timed-out",
		Article: "transaction-timeout",
		Finds:   "The broker aborted a Flink transaction at its timeout, and its records may be lost.",
	},
	Judge: func(a *Assessment) []inspect.Finding {
		var findings []inspect.Finding
		for _, s := range a.sinksInOrder() {
			for _, l := range s.lanes() {
				for _, id := range l {
					if id.timedOut && a.Covers(id.seen[0]) || a.gates(s.Prefix) && a.markedAfterDeadline(id.last) {
						findings = append(findings, a.timedOutFinding(s, id.last))
					}
				}
			}
		}
		return findings
	},
}

func (a *Assessment) markedAfterDeadline(e Entry) bool {
	marker, read := a.LastWrites[e.ProducerID]
	return read && e.State == CompleteAbort && !marker.Before(e.Deadline().Truncate(time.Millisecond))
}

func (a *Assessment) timedOutFinding(s *Sink, e Entry) inspect.Finding {
	f := a.findingOn(e.ID, e.ProducerID, nil)
	f.Severity, f.Confidence, f.Problem = inspect.Warning, inspect.Confirmed, s.Prefix
	if a.upgrades(s.Prefix) {
		f.Severity = inspect.Info // holding the deploy back brings nothing back
	}
	f.Summary = fmt.Sprintf("The broker aborted %s at its timeout, %s ago. If a completed checkpoint had promised its records, they are lost.",
		e.ID, inspect.Span(a.since(e.Deadline())))
	f.Note("began", inspect.Moment(e.Start))
	f.Note("timeout", inspect.Span(e.Timeout))
	return f
}
