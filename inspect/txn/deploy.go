package txn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/fkinspect/inspect"
)

// gated returns the prefixes of the job that is about to be deployed, once each.
func (q Query) gated() []string {
	if q.Deploy == nil {
		return nil
	}
	return inspect.Distinct(q.Prefixes)
}

// gateArgs returns the command that asks about the same deploy again. It keeps all
// that describes the job: without its topics, the upgrade of another job would pass.
func (q Query) gateArgs(upgrade bool) []string {
	args := []string{"txn"}
	for _, prefix := range q.Prefixes {
		args = append(args, "--prefix", prefix)
	}
	for _, topic := range q.Topics {
		args = append(args, "--topic", topic)
	}
	if upgrade {
		args = append(args, "--upgrade")
	}
	if q.Deploy.Naming != "" {
		args = append(args, "--naming", string(q.Deploy.Naming))
	}
	if q.Deploy.Timeout > 0 {
		args = append(args, "--transaction-timeout", inspect.SpanFlag(q.Deploy.Timeout))
	}
	if q.Deploy.Interval > 0 {
		args = append(args, "--checkpoint-interval", inspect.SpanFlag(q.Deploy.Interval))
	}
	return args
}

// eachGated returns a judge that offers a finding for each of those prefixes that has ids.
func eachGated(word func(*Assessment, *Sink, *inspect.Finding) bool) func(*Assessment) []inspect.Finding {
	return func(a *Assessment) []inspect.Finding {
		var findings []inspect.Finding
		for _, prefix := range a.gated() {
			if s, f := a.Sinks[prefix], prefixFinding(prefix); s != nil && word(a, s, &f) {
				findings = append(findings, f)
			}
		}
		return findings
	}
}

func prefixFinding(prefix string) inspect.Finding {
	return inspect.Finding{Subject: inspect.Subject{Prefix: prefix}, Confidence: inspect.Confirmed, Evidence: []inspect.Evidence{}}
}

// adviseDeploy weighs a finding about a job that is not committing. Restoring
// that job is the cure, so it must not be held up. Starting another under its
// prefix aborts what it owes.
func (a *Assessment) adviseDeploy(s *Sink, f *inspect.Finding) {
	switch {
	case a.upgrades(s.Prefix):
		f.Severity, f.Next = inspect.Info, nil
		f.Summary += " The deploy must " + a.restoreAdvice(s) + "."
	case a.gates(s.Prefix):
		f.Severity, f.Next = inspect.Critical, a.gateArgs(true)
		f.Summary += " A start without its state would abort what its last checkpoint promised."
	}
}

func (a *Assessment) restoreAdvice(s *Sink) string {
	if len(s.Open) == 0 {
		return "restore from state"
	}
	first := slices.MinFunc(s.Open, func(t, u *Transaction) int { return t.Deadline().Compare(u.Deadline()) })
	return fmt.Sprintf("restore from state before %s, in %s", inspect.Moment(first.Deadline()), inspect.Span(max(0, first.Deadline().Sub(a.Now))))
}

// whyNot words the reason against a deploy that each check gives.
var whyNot = map[string]string{
	hangingCheck.ID:     "a hanging transaction blocks its topic",
	stuckCheck.ID:       "a transaction is stuck at the broker",
	zombieCheck.ID:      "a dead job has left transactions open",
	overdueCheck.ID:     "a transaction has been open for too long",
	expiringCheck.ID:    "a transaction is about to time out",
	timedOutCheck.ID:    "the last job's transactions timed out",
	inUseCheck.ID:       "the prefix is in use",
	collisionCheck.ID:   "two sinks share the prefix",
	nestedCheck.ID:      "one prefix begins another under POOLING",
	defaultCheck.ID:     "the prefix is the connector's default",
	unknownCheck.ID:     "there is no job to upgrade",
	restartLoopCheck.ID: "the job under the prefix keeps restarting",
	idGrowthCheck.ID:    "the job makes too many ids",
	overLimitCheck.ID:   "brokers would refuse the timeout",
	tooShortCheck.ID:    "the transaction timeout is too short",
}

// Conclusion says in one line whether to deploy, and why. It agrees with the report's status.
func (a *Assessment) Conclusion(report inspect.Report) string {
	var worst string
	if len(report.Findings) > 0 && report.Findings[0].Severity != inspect.Info && !report.Findings[0].Ignored {
		f := report.Findings[0]
		worst = fmt.Sprintf("%s (%s)", cmp.Or(whyNot[f.Check], "see above"), f.Check)
		if f.Confidence == inspect.Suspected {
			worst = "it seems that " + worst
		}
	}
	switch {
	case report.Status == inspect.Findings:
		return "Do not deploy: " + worst + "."
	case report.Status == inspect.Incomplete:
		return "Do not deploy: the check is incomplete, with " + inspect.Count(len(report.Gaps), "gap") + "."
	case worst != "":
		return "Deploy, though " + worst + "."
	}
	var reasons []string
	for _, prefix := range a.gated() {
		reasons = append(reasons, a.whyDeploy(prefix))
	}
	return "Deploy: " + strings.Join(reasons, "; ") + "."
}

func (a *Assessment) whyDeploy(prefix string) string {
	switch s := a.Sinks[prefix]; {
	case s == nil:
		return "prefix " + prefix + " is unused"
	case s.Life == Stopped:
		return "the job under " + prefix + " has stopped cleanly"
	case !a.Deploy.Upgrade:
		return "what was found under " + prefix + " is ignored"
	case s.Life == Dead || s.Life == Looping:
		return a.restoreAdvice(s)
	case s.Life == Unsettled && len(s.Open) > 0:
		return "nothing under " + prefix + " stands in the way of an upgrade; if its job is down, " + a.restoreAdvice(s)
	default:
		return "nothing under " + prefix + " stands in the way of an upgrade"
	}
}
