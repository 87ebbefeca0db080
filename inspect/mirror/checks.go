package mirror

import "example.com/fkinspect/inspect"

// Checks lists every check of a mirror, causes before their effects.
var Checks = inspect.Checks[*Snapshot]{
	stalledCheck,
	holeCheck,
	missingCheck,
	abortedCheck,
	lagCheck,
	checkpointCheck,
	groupOffsetsCheck,
	configCheck,
}

// eachCopy returns a judge that offers word a finding about each partition that
// both clusters answered for. It keeps those that get a summary.
func eachCopy(word func(*Snapshot, *Copy, *inspect.Finding)) func(*Snapshot) []inspect.Finding {
	return func(s *Snapshot) []inspect.Finding {
		var findings []inspect.Finding
		for _, c := range s.Copies() {
			if c.Source == nil || c.Target == nil {
				continue
			}
			f := c.finding()
			if word(s, c, &f); f.Summary != "" {
				findings = append(findings, f)
			}
		}
		return findings
	}
}

// finding starts a confirmed warning about a topic.
func (p Pair) finding() inspect.Finding {
	return inspect.Finding{
		Severity: inspect.Warning, Confidence: inspect.Confirmed, Subject: inspect.Subject{Topic: p.Source}, Problem: p.Source,
		Evidence: []inspect.Evidence{},
		Names:    map[string]string{"target_topic": p.Target, "alias": p.Alias},
	}
}

func (c *Copy) finding() inspect.Finding {
	f := c.Of.finding()
	f.Subject.Partition = &c.Number
	return f
}

// as marks which of a check's cases a finding is, for its article and so that only like findings fold.
func as(f *inspect.Finding, kind string) {
	f.Names[kind] = "yes"
	f.Problem += " " + kind
}

// records words a count that may be a bound.
func (l Lag) records() string {
	if l.Exactness == inspect.AtMost {
		return "at most " + inspect.Count(l.Records, "committed record")
	}
	return inspect.Count(l.Records, "committed record")
}
