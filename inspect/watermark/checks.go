package watermark

import (
	"cmp"
	"slices"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/partitions"
)

// Checks lists every check of event time.
var Checks = inspect.Checks[*Assessment]{
	futureCheck,
	emptyCheck,
	spareReadersCheck,
	idleCheck,
	skewCheck,
	allQuietCheck,
	disorderCheck,
}

// unlessIdleness settles what only the job's settings can.
const unlessIdleness = "Kafka cannot show whether the job sets idleness. If it does, say so with --idleness, or ask it with --flink."

// eachIn returns a judge that words a finding for each partition in a state.
// They share one problem, and the one that trails furthest comes first.
func eachIn(state State, word func(*Assessment, *verdict, *inspect.Finding)) func(*Assessment) []inspect.Finding {
	return func(a *Assessment) []inspect.Finding {
		verdicts := a.inState(state)
		slices.SortStableFunc(verdicts, func(x, y *verdict) int { return cmp.Compare(y.trail, x.trail) })
		var findings []inspect.Finding
		for _, v := range verdicts {
			f := a.finding(v.Topic)
			f.Subject.Partition, f.Problem = &v.Number, string(state)
			if !v.Sample.Latest.IsZero() {
				f.Note("event time", inspect.Moment(v.Sample.Latest))
			}
			word(a, v, &f)
			findings = append(findings, f)
		}
		return findings
	}
}

func (a *Assessment) finding(topic string) inspect.Finding {
	f := inspect.Finding{
		Severity: inspect.Warning, Confidence: inspect.Suspected,
		Subject: inspect.Subject{Group: a.Group, Topic: topic},
		Names:   map[string]string{},
	}
	f.Note("clock", a.clock())
	return f
}

// stallUnlessIdle ends a finding about something that idleness cures.
func (a *Assessment) stallUnlessIdle(f *inspect.Finding) {
	if a.Idleness > 0 {
		f.Severity, f.Confidence, f.Names["cured"] = inspect.Info, inspect.Confirmed, "yes"
		f.Summary += " The job's idleness sets it aside after " + inspect.Span(a.Idleness) + "."
		return
	}
	f.Summary += " The watermark would stall unless the job sets idleness."
	f.Settle = unlessIdleness
}

// topics lists the source's topics, in order.
func (a *Assessment) topics() []string {
	var topics []string
	for _, split := range a.Splits {
		topics = append(topics, split.Topic)
	}
	return slices.Compact(topics)
}

// neverRead reports whether the group has committed nothing on the partition.
func (a *Assessment) neverRead(v *verdict) bool {
	return a.Group != "" && v.Committed == partitions.NoCommit
}
