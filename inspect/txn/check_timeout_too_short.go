package txn

import (
	"fmt"
	"time"

	"example.com/fkinspect/inspect"
)

// shortOutage is about what it takes to reschedule a job and restore its state.
const shortOutage = 5 * time.Minute

// tooShortCheck reports a timeout that leaves too little for an outage. A
// promised transaction is one interval old when its checkpoint completes, and is
// lost if the job is not back within the rest. A timeout that comes from the ids
// is only info, since this deploy may be the one that raises it.
var tooShortCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "timeout-too-short",
		Article: "transaction-timeout",
		Finds:   "The transaction timeout leaves less than five minutes, or two checkpoint intervals, for an outage.",
	},
	Judge: func(a *Assessment) []inspect.Finding {
		var findings []inspect.Finding
		for _, prefix := range a.gated() {
			timeout, interval := a.timeoutOf(prefix), a.Deploy.Interval
			if s := a.Sinks[prefix]; interval == 0 && s != nil {
				interval = s.Interval
			}
			outage := timeout - interval
			if timeout == 0 || outage >= max(shortOutage, 2*interval) {
				continue
			}

			f := prefixFinding(prefix)
			f.Severity = inspect.Warning
			f.Summary = fmt.Sprintf("With a transaction timeout of %s, the job loses records in any outage longer than %s.",
				inspect.Span(timeout), inspect.Span(outage))
			if outage <= 0 {
				f.Severity = inspect.Critical
				f.Summary = fmt.Sprintf("A transaction timeout of %s ends before the next checkpoint, so the job survives no outage, and fails without one.",
					inspect.Span(timeout))
			}
			if interval > 0 {
				f.Note("checkpoint interval", inspect.Span(interval))
			}
			if a.Deploy.Timeout == 0 {
				f.Severity, f.Confidence = inspect.Info, inspect.Suspected
				f.Settle = "That is the timeout of the ids. Give the job's own value with --transaction-timeout."
			}
			findings = append(findings, f)
		}
		return findings
	},
}
