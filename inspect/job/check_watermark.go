package job

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/fkinspect/inspect"
)

// watermarkCheck reports a watermark that stands still while records flow. It
// must not flag a job without event time, without input, or under backpressure.
// Nor may it fail a run for a pause that the next record or the idle timeout
// will end, for coarse timestamps in a replay, or where no operator is known to
// wait for the watermark.
var watermarkCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "job-watermark-stalled",
		Article: "idle-partition",
		Finds:   "A job's watermark stands still while records flow, with the split that holds it.",
	},
	Judge: eachJob(func(s *Snapshot, j *Job) (findings []inspect.Finding) {
		for _, stall := range j.Stalls() {
			if stall.Held < min(current, s.IdleAfter) {
				continue
			}
			f := j.finding(stall.Operator)
			f.Severity = inspect.Critical
			if stall.Watermark == NoWatermark {
				f.Summary = fmt.Sprintf("%s in %s has had no watermark in the %s since it started.",
					stall.Operator.label(), j.Label(), inspect.Span(stall.Held))
			} else {
				f.Summary = fmt.Sprintf("The watermark of %s in %s stands still at %s.", stall.Operator.label(), j.Label(), stall.Watermark)
				f.Note("held back by", inspect.Span(stall.Held))
			}
			f.Note("unchanged for", fmt.Sprintf("%s, in which the sources read %s", inspect.Span(stall.Watched), inspect.Count(stall.Read, "record")))
			stall.explain(&f)

			if !stall.Operator.EventTime {
				f.Severity = inspect.Info
				f.Summary += " That matters only if the job sets event-time timers."
			}
			if stall.Held < s.IdleAfter {
				f.Severity = inspect.Info
			}
			findings = append(findings, f)
		}
		return findings
	}),
}

// explain names what holds the watermark.
func (s Stall) explain(f *inspect.Finding) {
	switch {
	case len(s.Silent) > 0:
		f.Summary += fmt.Sprintf(" Nothing arrives from %s.", inspect.Some(s.Silent, 5))
		f.Note("silent splits", strconv.Itoa(len(s.Silent)))
		f.Names["split"] = s.Silent[0]
		if p, ok := partitionOf(s.Silent[0]); ok {
			f.Subject.Topic, f.Subject.Partition = p.Topic, &p.Number
		}
		if s.Estimated {
			f.Severity, f.Confidence = inspect.Warning, inspect.Suspected
			f.Settle = "A sparse partition and a long bound on disorder look the same. Watch for longer with --observe."
		}
	case s.Spare > 0:
		f.Summary += fmt.Sprintf(" The source has %s without a split.", inspect.Count(s.Spare, "reader"))
		f.Names["spare"] = "yes"
	case s.Watermark == NoWatermark:
		f.Summary += " An input emits none."
	case s.Watermark.Time().After(s.Operator.Latest().At):
		f.Summary += " That is in the future: a record with a wrong timestamp has pushed it there."
		f.Names["future"] = "yes"
	default:
		f.Severity, f.Confidence = inspect.Info, inspect.Suspected
		f.Settle = "Many records with one timestamp look the same. Watch for longer with --observe."
	}
}

// partitionOf reads a Kafka split's name, unless a dot in it may have been replaced.
func partitionOf(split string) (inspect.Partition, bool) {
	at := strings.LastIndexByte(split, '-')
	number, err := strconv.ParseInt(split[at+1:], 10, 32)
	return inspect.Partition{Topic: split[:max(0, at)], Number: int32(number)}, at > 0 && err == nil && !strings.Contains(split, "_")
}
