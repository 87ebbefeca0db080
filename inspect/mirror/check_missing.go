package mirror

import (
	"fmt"
	"slices"
	"strings"

	"example.com/fkinspect/inspect"
)

// missingCheck reports a topic or partition that the standby lacks. Few mirrors
// copy everything, so a topic that nobody named and that was never mirrored is only noted.
var missingCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "mirror-missing",
		Article: "mirror-missing",
		Finds:   "A topic or partition of the primary has no copy on the standby.",
	},
	Judge: func(s *Snapshot) []inspect.Finding {
		var findings []inspect.Finding
		if len(s.Mirrored) == 0 && !slices.ContainsFunc(s.Unmirrored, func(p Pair) bool { return p.Named }) {
			f := Pair{}.finding()
			f.Severity, f.Summary = inspect.Critical, "The standby holds a copy of none of the primary's topics."
			as(&f, "nothing")
			findings = append(findings, f)
		}
		for _, pair := range s.Unmirrored {
			findings = append(findings, unmirrored(s, pair))
		}
		return append(findings, eachCopy(wordAbsent)(s)...)
	},
}

func unmirrored(s *Snapshot, pair Pair) inspect.Finding {
	f := pair.finding()
	f.Severity, f.Problem = inspect.Critical, ""
	f.Summary = fmt.Sprintf("Topic %s has no copy on the standby.", pair.Source)
	if pair.Target != "" {
		f.Summary = fmt.Sprintf("Topic %s is on the standby too, but that one holds none of the primary's records.", pair.Source)
	}
	switch {
	case pair.copiedBefore():
		as(&f, "deleted")
		f.Summary += " MirrorMaker has copied it before."
	case pair.Named:
		as(&f, "named")
	case pair.Diverged && len(s.Ledger.Flushed) == 0 && !strings.HasPrefix(pair.Source, "_"):
		// Without MirrorMaker's offsets, nothing says that it was never mirrored. Registries and the like begin with "_".
		as(&f, "named")
		f.Severity = inspect.Warning
		f.Suspect("If it should be a copy, name it with --topic. If not, name the others.")
	default:
		as(&f, "unnamed")
		f.Severity = inspect.Info
	}
	if s.StandbyHides && pair.Target == "" {
		f.Severity = inspect.Info // a gap says so too, and keeps the run from passing
		f.Suspect("ACLs hide topics on the standby, and its copy may be one of them.")
	}
	return f
}

func wordAbsent(_ *Snapshot, c *Copy, f *inspect.Finding) {
	if !c.Absent {
		return
	}
	as(f, "partitions")
	f.Summary = fmt.Sprintf("%s has no partition %d, which %s has on the primary.", c.Of.Target, c.Number, c.Topic)
	if lag := c.Lag(); lag.Records > 0 {
		f.Severity = inspect.Critical
		f.Note("it holds", lag.records())
	}
}
