package txn

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"example.com/fkinspect/inspect"
)

// unknownCheck reports an upgrade of a job that is not there, which means a
// mistyped prefix or the wrong cluster. It must not flag a prefix whose ids are
// hidden or whose coordinator did not answer; that is a gap.
var unknownCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "prefix-unknown",
		Article: "prefix-not-found",
		Finds:   "With --upgrade, no id has the prefix of the job that is to be replaced.",
	},
	Judge: func(a *Assessment) []inspect.Finding {
		var findings []inspect.Finding
		for _, prefix := range a.MissingPrefixes() {
			f := prefixFinding(prefix)
			f.Severity, f.Summary = inspect.Warning, fmt.Sprintf("No transactional id has prefix %s, so there is no job to upgrade.", prefix)
			if near := inspect.Nearest(prefix, a.Census.Others); len(near) > 0 {
				f.Summary += " Did you mean " + english.WordSeries(near, "or") + "?"
			}
			f.Note("cluster id", a.ClusterID)
			f.Next = []string{"txn", "--ids"}
			findings = append(findings, f)
		}
		return findings
	},
}

// MissingPrefixes returns the prefixes that are to be upgraded, and are known to have no id.
func (s *Snapshot) MissingPrefixes() []string {
	var missing []string
	for _, prefix := range s.gated() {
		if s.Deploy.Upgrade && s.unused(prefix) {
			missing = append(missing, prefix)
		}
	}
	return missing
}

func (s *Snapshot) unused(prefix string) bool {
	return s.Census.Prefixes[prefix] == nil && !s.Census.Partial[prefix]
}
