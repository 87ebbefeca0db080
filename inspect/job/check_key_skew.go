package job

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/fkinspect/inspect"
)

const (
	// A subtask is hot with this many times the mean of the others,
	skewFactor = 4
	// and enough records to rule out chance.
	skewRecords = 500
)

// keySkewCheck reports a keyed operator with a subtask that gets most records.
// It must not flag the mild unevenness of key groups, or a handful of records.
// Skew fails a run only if the hot subtask is overloaded: otherwise it costs nothing yet.
var keySkewCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "job-key-skew",
		Article: "key-skew",
		Finds:   "One subtask of a keyed operator gets several times the records of the others.",
	},
	Judge: eachOperator(func(j *Job, o *Operator) *inspect.Finding {
		if !o.skewed() {
			return nil
		}
		sample := o.Latest()
		hot, others := sample.hottest()
		total, _ := sample.records()
		f := j.finding(o)
		f.Subject.Subtask = &hot.Index
		f.Summary = fmt.Sprintf("Subtask %d of %s in %s gets %s of the records that its %d subtasks share",
			hot.Index, o.label(), j.Label(), inspect.Percent(float64(hot.In)/float64(total)), len(sample.Subtasks))
		switch {
		case hot.Busy >= overloaded && sample.Age >= warmUp:
			f.Summary += fmt.Sprintf(", and is busy %s of the time.", inspect.Percent(hot.Busy))
		case slices.ContainsFunc(o.Inputs, (*Operator).skewed):
			return nil // the same keys again
		default:
			f.Severity = inspect.Info
			f.Summary += ". It is not overloaded."
		}
		f.Note("hot subtask", inspect.Count(hot.In, "record")+" in "+inspect.Span(sample.Age))
		f.Note("the others", inspect.Count(others, "record")+" each")
		return &f
	}),
}

func (o *Operator) skewed() bool {
	if !o.Keyed || len(o.Latest().Subtasks) < 2 {
		return false
	}
	hot, others := o.Latest().hottest()
	return hot.In >= skewRecords && hot.In >= skewFactor*others
}

// hottest returns the subtask that has read the most, and the mean of the others.
func (s Sample) hottest() (hot Subtask, others int64) {
	hot = slices.MaxFunc(s.Subtasks, func(a, b Subtask) int { return cmp.Compare(a.In, b.In) })
	total, _ := s.records()
	return hot, (total - hot.In) / int64(len(s.Subtasks)-1)
}
