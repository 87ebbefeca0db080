package mirror

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/fkinspect/inspect"
)

// lagCheck reports committed records that have waited too long to be copied. It
// must not flag an idle topic, however old its last record; a sink that stamps
// event times, which the mirror is seen to keep up with; nor what waits for the
// next checkpoint of a healthy sink, unless the user has set a limit.
var lagCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "mirror-lag",
		Article: "mirror-lag",
		Finds:   "Committed records have waited longer than --max-lag to reach the standby.",
	},
	Judge: func(s *Snapshot) []inspect.Finding {
		ages := map[*int32]Lag{}
		findings := eachCopy(func(s *Snapshot, c *Copy, f *inspect.Finding) {
			ages[f.Subject.Partition] = c.Lag()
			wordLag(s, c, f)
		})(s)
		slices.SortStableFunc(findings, func(a, b inspect.Finding) int {
			return cmp.Compare(ages[b.Subject.Partition].Age, ages[a.Subject.Partition].Age)
		})
		return findings
	},
}

func wordLag(s *Snapshot, c *Copy, f *inspect.Finding) {
	lag := c.Lag()
	if c.Absent || !c.Late(s.MaxLag) && (!s.Drain || lag.Records == 0) {
		return
	}
	lenient := !s.Strict && !s.Drain
	if lenient && c.Held() && c.Backlog.Committed == 0 {
		return // all that was read is a sink's output since its last checkpoint
	}
	f.Problem = ""
	f.Summary = fmt.Sprintf("The standby lacks %s of %s", lag.records(), c.Partition)
	if lag.Dated {
		f.Summary += ", the oldest from " + inspect.Span(lag.Age) + " ago"
	}
	f.Summary += "."
	if match := c.Match(); match != nil {
		f.Note("last copied offset", fmt.Sprint(match.Offset))
	}
	f.Note("end offset", fmt.Sprint(c.Source.End))

	estimate, moving := c.estimate()
	// A commit may have waited behind another writer's transaction, but not for longer than a checkpoint.
	justReleased := !s.Strict && c.Transactional() && lag.Age <= staleAfter
	switch {
	case c.Held():
		as(f, "held")
		f.Summary += " They are behind an open transaction."
		f.Note("last stable offset", fmt.Sprint(c.Source.Stable))
		f.Next = []string{"txn", "--topic", c.Topic}
		if lenient {
			f.Severity = inspect.Info // mirror-stalled speaks if the transaction is unhealthy
		}
	case s.Drain:
		as(f, "waited")
	case moving && estimate <= s.MaxLag && (!lag.Proven || justReleased):
		as(f, "keeping_up")
		f.Severity = inspect.Info
		f.Summary += " By its pace, the mirror is only about " + inspect.Span(estimate) + " behind."
	case moving:
		as(f, "slow")
		f.Note("behind, by its pace", "about "+inspect.Span(estimate))
	case c.Watched > 0:
		as(f, "stopped")
		f.Note("nothing copied for", inspect.Span(c.Watched))
	default:
		as(f, "stopped")
		if !lag.Proven {
			f.Suspect("Their timestamps may be event times. Watch whether the mirror keeps up, with --observe.")
		}
	}
	if b := c.Backlog; b.Ambiguous || c.Recopying || b.Committed == 0 {
		f.Suspect("The count is only a bound, and may be of records that are copied or not committed. Look again once the mirror is idle.")
	}
	if beat, ok := s.Ledger.Heartbeats[c.Of.Alias]; ok {
		f.Note("last mirrored heartbeat", inspect.Moment(beat))
	}
	f.Problem += " " + string(f.Confidence)
}
