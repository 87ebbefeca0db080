package txn

import "example.com/fkinspect/inspect"

// defaultPrefix is what connector 3.x uses when none is set, as Flink CDC leaves it.
const defaultPrefix = "kafka-sink"

// defaultCheck reports the prefix that every job gets that sets none. Outside
// a deploy it is only info, since one job alone runs well with it.
var defaultCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "prefix-default",
		Article: "transactional-id-collision",
		Finds:   "A job uses the connector's default prefix, kafka-sink.",
	},
	Judge: func(a *Assessment) []inspect.Finding {
		f := prefixFinding(defaultPrefix)
		f.Summary = "Prefix kafka-sink is the default of connector 3.x. Any other job that sets no prefix will collide with this one."
		switch s := a.Sinks[defaultPrefix]; {
		case a.gates(defaultPrefix):
			f.Severity = inspect.Warning
		case s != nil && (len(s.Open) > 0 || a.AllPrefixes):
			f.Severity = inspect.Info
		default:
			return nil
		}
		return []inspect.Finding{f}
	},
}
