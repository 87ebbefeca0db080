package txn

import (
	"cmp"
	"fmt"
	"time"

	"example.com/fkinspect/inspect"
)

// connectorTimeout is the transaction.timeout.ms that KafkaSink asks for by default.
const connectorTimeout = time.Hour

// overLimitCheck reports a transaction timeout that a broker will refuse. Any
// broker may come to coordinate one of the job's ids, so the lowest limit counts.
var overLimitCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "timeout-over-limit",
		Article: "transaction-timeout",
		Finds:   "The job's transaction timeout is above a broker's transaction.max.timeout.ms, so it cannot start.",
	},
	Judge: func(a *Assessment) []inspect.Finding {
		var findings []inspect.Finding
		for _, prefix := range a.gated() {
			timeout := a.timeoutOf(prefix)
			refusing, limit := a.refusing(cmp.Or(timeout, connectorTimeout))
			if len(refusing) == 0 {
				continue
			}
			f := prefixFinding(prefix)
			f.Severity, f.Problem, f.Names = inspect.Critical, inspect.Span(timeout), map[string]string{"limit": inspect.Span(limit)}
			f.Summary = fmt.Sprintf("A transaction timeout of %s is above the brokers' limit of %s, so the job cannot start.",
				inspect.Span(timeout), inspect.Span(limit))
			f.Note("refused by", inspect.Some(refusing, 3))
			if a.Deploy.Timeout == 0 {
				f.Suspect("Give the job's own value with --transaction-timeout.")
			}
			if timeout == 0 {
				f.Severity = inspect.Info
				f.Summary = fmt.Sprintf("Unless the job sets transaction.timeout.ms, it asks for 1h, and the brokers refuse more than %s.", inspect.Span(limit))
			}
			findings = append(findings, f)
		}
		return findings
	},
}

// refusing returns the brokers whose limit is below the timeout, and the lowest limit.
func (a *Assessment) refusing(timeout time.Duration) (brokers []string, lowest time.Duration) {
	lowest = timeout
	for _, limits := range a.Brokers {
		if limits.MaxTimeout > 0 && limits.MaxTimeout < timeout {
			brokers, lowest = append(brokers, limits.Addr), min(lowest, limits.MaxTimeout)
		}
	}
	return brokers, lowest
}

// timeoutOf returns the job's transaction timeout as the user gave it, else as its newest id has it.
func (a *Assessment) timeoutOf(prefix string) time.Duration {
	s := a.Sinks[prefix]
	if a.Deploy.Timeout > 0 || s == nil {
		return a.Deploy.Timeout
	}
	if first := s.lanes()[0]; s.LastStart.IsZero() {
		return first[len(first)-1].last.Timeout
	}
	return s.newest.last.Timeout
}
