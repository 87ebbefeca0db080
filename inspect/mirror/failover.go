package mirror

import (
	"fmt"
	"slices"
	"time"

	"example.com/fkinspect/inspect"
)

// A Failover answers whether to switch, and how.
type Failover struct {
	Ready       bool `json:"ready"`
	PrimaryDown bool `json:"primary_down"`
	// Lag sums that of the partitions, and LossSeconds is the age of the oldest
	// record that would be lost. Both are nil if any partition's is unknown.
	Lag         *int64            `json:"lag"`
	Exactness   inspect.Exactness `json:"lag_exactness"`
	LossSeconds *float64          `json:"loss_seconds"`
	// LastHeartbeat is the latest that came through the mirror.
	LastHeartbeat time.Time `json:"last_heartbeat,omitzero"`
	// Verdict says all that in a sentence or two.
	Verdict string `json:"verdict"`

	Restarts []Restart `json:"restarts,omitempty"`
	Steps    []string  `json:"steps,omitempty"`
}

// Unread is the answer when the standby could not be compared at all.
func Unread() *Failover {
	return &Failover{Exactness: inspect.Unknown, Verdict: "Not known to be ready to fail over: the standby could not be compared."}
}

// Total adds up the lag of all partitions, and returns the one whose records have waited longest.
func (s *Snapshot) Total() (total Lag, worst *Copy) {
	total = Lag{Exactness: inspect.Exact, Dated: true}
	for _, c := range s.Copies() {
		lag := c.Lag()
		total.Records, total.Dated = total.Records+lag.Records, total.Dated && lag.Dated
		if lag.Exactness != inspect.Exact && total.Exactness != inspect.Unknown {
			total.Exactness = lag.Exactness
		}
		if lag.Records > 0 && (worst == nil || lag.Age > total.Age) {
			total.Age, worst = lag.Age, c
		}
	}
	if len(s.Mirrored) == 0 || slices.ContainsFunc(s.Unmirrored, Pair.expected) {
		total.Exactness, total.Dated = inspect.Unknown, false
	}
	return total, worst
}

// Failover concludes from a report whose worst findings come first.
func (s *Snapshot) Failover(report inspect.Report) *Failover {
	total, worst := s.Total()
	f := &Failover{PrimaryDown: s.PrimaryDown, Exactness: total.Exactness}
	if total.Exactness != inspect.Unknown {
		f.Lag = &total.Records
	}
	if total.Dated {
		f.LossSeconds = inspect.Seconds(total.Age)
	}
	for _, t := range s.Mirrored {
		f.LastHeartbeat = inspect.Later(f.LastHeartbeat, s.Ledger.Heartbeats[t.Alias])
	}
	f.Restarts = s.restarts()
	f.Steps = s.steps(f.Restarts)

	problem := slices.IndexFunc(report.Findings, func(f inspect.Finding) bool { return f.Severity.AtLeast(inspect.Warning) && !f.Ignored })
	f.Ready = problem < 0 && len(report.Gaps) == 0 && f.Lag != nil // ignoring a check does not make the loss known
	switch {
	case s.PrimaryDown:
		f.Verdict = "The primary cannot be read, so what the standby lacks is unknown."
		if !f.LastHeartbeat.IsZero() {
			f.Verdict += fmt.Sprintf(" The last heartbeat came through %s ago.", inspect.Span(max(0, s.At.Sub(f.LastHeartbeat))))
		}
	case f.Ready:
		f.Verdict = "Ready to fail over. " + loss(total, worst)
		if n := len(s.Unmirrored); n > 0 {
			f.Verdict += " That leaves out " + inspect.Count(n, "topic") + " with no copy."
		}
	case problem < 0 && len(report.Gaps) == 0:
		f.Verdict = "Not known to be ready. " + loss(total, worst)
	case problem < 0:
		f.Verdict = "Not known to be ready: " + inspect.Count(len(report.Gaps), "gap") + ". " + loss(total, worst)
	default:
		f.Verdict = "Not ready to fail over. " + loss(total, worst)
	}
	if problem >= 0 {
		first := report.Findings[problem]
		lead := " Fix first: "
		if s.PrimaryDown {
			lead = " Before you restore a job, see " // little can be fixed now
		}
		f.Verdict += lead + first.Check
		if first.Subject.Topic != "" {
			f.Verdict += " on " + first.Subject.Topic
		}
		f.Verdict += "."
	}
	if s.PrimaryDown && s.Checkpoint == nil && len(s.Groups) == 0 {
		f.Verdict += " For a job's start offsets, add --checkpoint or --group."
	}
	return f
}

func loss(total Lag, worst *Copy) string {
	var window string
	if worst != nil && worst.Lag().Dated {
		window = fmt.Sprintf(", reaching back %s on %s", inspect.Span(total.Age), worst.Partition)
		if !total.Dated {
			window += " and perhaps further elsewhere"
		}
	}
	switch {
	case total.Exactness == inspect.Unknown && worst == nil:
		return "What would be lost is unknown."
	case total.Exactness == inspect.Unknown:
		return "What would be lost is unknown in part; the rest is up to " + inspect.Count(total.Records, "committed record") + window + "."
	case total.Records == 0:
		return "No committed record is waiting to be copied."
	}
	return "A failover now would lose " + total.records() + window + "."
}
