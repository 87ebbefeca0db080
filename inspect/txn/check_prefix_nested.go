package txn

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/fkinspect/inspect"
)

// nestedCheck reports a prefix that begins another. Under INCREMENTING naming
// that is harmless. A POOLING sink that starts aborts every open transaction
// whose id begins with its prefix, with no delimiter.
var nestedCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "prefix-nested",
		Article: "nested-prefixes",
		Finds:   "One prefix begins another. Critical if the shorter one uses POOLING naming.",
	},
	Judge: func(a *Assessment) []inspect.Finding {
		var findings []inspect.Finding
		for _, prefix := range a.gated() {
			others := slices.Concat(slices.Collect(maps.Keys(a.Census.Prefixes)), a.Prefixes)
			if a.pooling(prefix) {
				others = append(others, a.Census.Strangers...)
			}
			for _, other := range inspect.Distinct(others) {
				switch {
				case other == prefix:
				case strings.HasPrefix(other, prefix):
					findings = append(findings, a.nestedFinding(prefix, prefix, other))
				case strings.HasPrefix(prefix, other) && !a.gates(other): // else it is reported from the other side
					findings = append(findings, a.nestedFinding(prefix, other, prefix))
				}
			}
		}
		return findings
	},
}

func (a *Assessment) nestedFinding(prefix, shorter, longer string) inspect.Finding {
	f := prefixFinding(prefix)
	f.Names, f.Problem = map[string]string{"shorter": shorter, "longer": longer}, shorter
	f.Severity = inspect.Info
	f.Summary = fmt.Sprintf("Prefix %s begins %s. That does no harm unless %s uses POOLING naming.", shorter, longer, shorter)
	if a.pooling(shorter) {
		f.Severity = inspect.Critical
		f.Summary = fmt.Sprintf("Prefix %s uses POOLING naming and begins %s, so each of its starts can abort the open transactions of %s.",
			shorter, longer, longer)
	}
	return f
}

// pooling reports whether the prefix is used with POOLING naming, or is about to be.
func (a *Assessment) pooling(prefix string) bool {
	if a.gates(prefix) && a.Deploy.Naming != "" {
		return a.Deploy.Naming == Pooling
	}
	listing := a.Census.Prefixes[prefix]
	return listing != nil && listing.Pooling
}
