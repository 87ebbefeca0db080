package txn

import (
	"cmp"
	"fmt"
	"time"

	"example.com/fkinspect/inspect"
)

const (
	// manyIDs is where coordinators have run out of heap (FLINK-34554).
	manyIDs = 1_000_000
	// defaultIDExpiry is transactional.id.expiration.ms, for brokers that do not tell.
	defaultIDExpiry = 7 * 24 * time.Hour
)

// idGrowthCheck reports a sink that will leave its coordinators a million ids
// to hold. It must not flag a job that has stopped, or a POOLING one.
var idGrowthCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "prefix-id-growth",
		Article: "transactional-id-growth",
		Finds:   "A sink will have more than a million transactional ids before the first expires.",
	},
	Judge: func(a *Assessment) []inspect.Finding {
		var findings []inspect.Finding
		for _, row := range a.PrefixRows() {
			if row.ProjectedIDs == nil || *row.ProjectedIDs <= manyIDs {
				continue
			}
			f := prefixFinding(row.Prefix)
			f.Severity = inspect.Info
			if a.AllPrefixes {
				f.Severity = inspect.Warning
			}
			f.Summary = fmt.Sprintf("Prefix %s adds %s an hour. Brokers keep each for %s, so they will hold %s for it.",
				row.Prefix, inspect.Count(*row.IDsPerHour, "id"), inspect.Span(a.idExpiry()), inspect.Count(*row.ProjectedIDs, "id"))
			f.Note("held now", inspect.Count(row.IDs, "id"))
			f.Note("parallelism", fmt.Sprint(*row.Parallelism))
			a.Sinks[row.Prefix].noteInterval(&f)
			findings = append(findings, f)
		}
		return findings
	},
}

func (s *Snapshot) idExpiry() time.Duration {
	var longest time.Duration
	for _, limits := range s.Brokers {
		longest = max(longest, limits.IDExpiry)
	}
	return cmp.Or(longest, defaultIDExpiry)
}
