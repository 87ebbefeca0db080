package watermark

import (
	"fmt"
	"slices"

	"example.com/fkinspect/inspect"
)

// allQuietCheck reports a source that has nothing new on any partition. It must
// not flag a job that is working through an old backlog, a topic that is being
// written with old event times, or one whose writer has yet to commit.
var allQuietCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "watermark-all-quiet",
		Article: "idle-partition",
		Finds:   "No partition has had a record for --idle-after.",
	},
	Judge: func(a *Assessment) []inspect.Finding {
		if !a.allQuiet(a.IdleAfter) || slices.ContainsFunc(a.Splits, (*Split).awaitsCommit) {
			return nil
		}
		topics := a.topics()
		f := a.finding(topics[0])
		f.Summary = fmt.Sprintf("No partition of %s has a record that a job could take its time from.", inspect.Some(topics, 3))
		if !a.front.IsZero() {
			f.Summary = fmt.Sprintf("No partition of %s has had a record for %s.", inspect.Some(topics, 3), inspect.Span(a.Now.Sub(a.lastSign())))
			f.Note("newest event time", inspect.Moment(a.front))
			f.Settle = "A topic that gets a few records with old event times looks the same. Check whether its producers are running."
		}
		f.Summary += " The watermark would stall unless records arrive, even with idleness."
		if a.Watched > 0 {
			f.Note("unchanged for", inspect.Span(a.Watched))
		}

		if i := slices.IndexFunc(a.verdicts, func(v *verdict) bool { return v.Blocked }); i >= 0 {
			f.Names["blocked"], f.Next = "yes", []string{"txn", "--topic", a.verdicts[i].Topic}
			f.Settle = ""
		}
		if f.Settle == "" {
			f.Confidence = inspect.Confirmed
		}
		return []inspect.Finding{f}
	},
}
