package mirror

import (
	"fmt"
	"math"
	"strconv"

	"example.com/fkinspect/inspect"
)

// ComparedSettings lists the topic settings that are read from both clusters.
var ComparedSettings = []string{"message.timestamp.type", "cleanup.policy", "retention.ms", "retention.bytes", "max.message.bytes"}

// configCheck reports a standby topic that keeps less than the primary's. It must
// not flag a more generous setting, nor retention on a topic that is only compacted.
var configCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "mirror-config",
		Article: "mirror-config",
		Finds:   "The standby's topic replaces timestamps, keeps records for less time, or accepts smaller ones.",
	},
	Judge: func(s *Snapshot) []inspect.Finding {
		var findings []inspect.Finding
		for _, t := range s.Mirrored {
			if t.SourceSettings == nil || t.TargetSettings == nil {
				continue
			}
			for _, name := range ComparedSettings {
				harm := harmOf(name, t.SourceSettings, t.TargetSettings)
				if harm == "" {
					continue
				}
				f := t.finding()
				f.Problem, f.Names["setting"], f.Names["value"] = "", name, t.SourceSettings[name]
				as(&f, name)
				if name == "message.timestamp.type" {
					f.Names["value"] = "CreateTime"
				}
				f.Summary = fmt.Sprintf("%s has %s=%s, so %s.", t.Target, name, t.TargetSettings[name], harm)
				f.Note("on the primary", t.SourceSettings[name])
				findings = append(findings, f)
			}
		}
		return findings
	},
}

// harmOf says what the target's value of a setting does that the source's does not, or "".
func harmOf(name string, source, target Settings) string {
	switch name {
	case "message.timestamp.type":
		if target[name] == "LogAppendTime" {
			return "its records carry the time of copying, and not their own"
		}
	case "cleanup.policy":
		if target.Compacted() && !source.Compacted() {
			return "it keeps only the last record of each key"
		}
	case "max.message.bytes":
		if target.limit(name) < source.limit(name) {
			return "one large record can fail the mirror's task"
		}
	default:
		if target.retains(name) < source.retains(name) {
			return "it deletes records sooner than the primary"
		}
	}
	return ""
}

func (s Settings) limit(name string) int64 {
	if n, err := strconv.ParseInt(s[name], 10, 64); err == nil && n >= 0 {
		return n
	}
	return math.MaxInt64
}

func (s Settings) retains(name string) int64 {
	if s["cleanup.policy"] == "compact" {
		return math.MaxInt64
	}
	return s.limit(name)
}
