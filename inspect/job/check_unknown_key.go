package job

import (
	"fmt"
	"slices"

	"example.com/fkinspect/inspect"
)

// unknownKeyCheck reports a key in the cluster's configuration that is known
// not to exist. It must not flag a key that is merely unknown, which a plugin
// may read, a deprecated one, which works, or the job's own parameters.
var unknownKeyCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "job-unknown-key",
		Article: "unknown-config-key",
		Finds:   "Flink is configured with a key that is known not to exist.",
	},
	Judge: func(s *Snapshot) (findings []inspect.Finding) {
		for _, invention := range s.Invented {
			f := inspect.Finding{
				Severity: inspect.Warning, Confidence: inspect.Confirmed,
				Subject: inspect.Subject{Key: invention.Key},
				Summary: fmt.Sprintf("Flink is configured with %s, which does not exist.", invention.Key),
				Names:   map[string]string{"real": invention.Real, "match": invention.Article},
			}
			f.Note("found in", "the configuration of "+s.URL)
			switch {
			case invention.Real == "":
			case slices.Contains(s.Keys, invention.Real):
				f.Severity = inspect.Info
				f.Summary += fmt.Sprintf(" The real key, %s, is set too.", invention.Real)
			default:
				f.Summary += fmt.Sprintf(" The real key is %s.", invention.Real)
			}
			findings = append(findings, f)
		}
		return findings
	},
}
