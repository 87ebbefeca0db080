package inspect

import (
	"cmp"
	"slices"
	"strings"
)

// A Gap is something that could not be read. A run with a gap is never clean.
type Gap struct {
	Reason GapReason `json:"reason"`
	Scope  string    `json:"scope"`
	Detail string    `json:"detail"`
}

// GapOf returns the gap that an error leaves, in one line.
func GapOf(reason GapReason, scope string, err error) Gap {
	return Gap{Reason: reason, Scope: scope, Detail: strings.ReplaceAll(err.Error(), "\n", ". ")}
}

// GapReason says why something could not be read.
type GapReason string

// The reasons for a gap.
const (
	Denied      GapReason = "denied"      // an ACL is missing
	Unreachable GapReason = "unreachable" // no answer in time
	Unsupported GapReason = "unsupported" // the other side lacks the feature
	Limit       GapReason = "limit"       // a budget of ours left a verdict open
)

// Status sums up a report.
type Status string

// The statuses of a report. Findings outrank gaps.
const (
	Clean      Status = "clean"
	Findings   Status = "findings"
	Incomplete Status = "incomplete"
)

// A Report is the outcome of one run.
type Report struct {
	Status   Status    `json:"status"`
	Findings []Finding `json:"findings"`
	Gaps     []Gap     `json:"gaps"`
}

// A Policy decides which findings fail a run.
type Policy struct {
	FailOn Severity // the least severity that fails; empty means that none does
	Ignore []string // ids of checks whose findings never fail
	// Excuses ignore the findings about some subjects.
	Excuses []Excuse
}

// Fails reports whether the finding fails a run.
func (p Policy) Fails(f Finding) bool {
	_, ignored := p.ignores(&f)
	return p.FailOn != "" && f.Severity.AtLeast(p.FailOn) && !ignored
}

func (p Policy) ignores(f *Finding) (reason string, ignored bool) {
	for _, excuse := range p.Excuses {
		if excuse.covers(f) {
			return excuse.Reason, true
		}
	}
	return "", slices.Contains(p.Ignore, f.Check)
}

// Report applies the policy, and puts the worst findings first.
func (p Policy) Report(findings []Finding, gaps []Gap) Report {
	r := Report{Status: Clean, Findings: append([]Finding{}, findings...), Gaps: append([]Gap{}, gaps...)}
	for i := range r.Findings {
		f := &r.Findings[i]
		f.IgnoreReason, f.Ignored = p.ignores(f)
		f.Fails = p.Fails(*f)
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return cmp.Compare(b.Urgency(), a.Urgency()) })

	switch {
	case slices.ContainsFunc(findings, p.Fails):
		r.Status = Findings
	case len(gaps) > 0:
		r.Status = Incomplete
	}
	return r
}

// Urgency ranks a finding by its severity. One that is ignored comes last, at 0.
func (f *Finding) Urgency() int {
	if f.Ignored {
		return 0
	}
	return severityRank[f.Severity]
}
