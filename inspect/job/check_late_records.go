package job

import (
	"fmt"

	"example.com/fkinspect/inspect"
)

// A bound on disorder is commonly set to cover 99 records in 100.
const lateShare = 0.01

// lateRecordsCheck reports records that a window drops. It must not fail a run
// for the few stragglers that any bound accepts, nor for drops that have ended.
var lateRecordsCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "job-late-records",
		Article: "late-records-dropped",
		Finds:   "An operator drops records that arrive behind the watermark.",
	},
	Judge: eachOperator(func(j *Job, o *Operator) *inspect.Finding {
		sample := o.Latest()
		if sample.Late == nil || *sample.Late == 0 {
			return nil
		}
		read, _ := sample.records()
		f := j.finding(o)
		f.Summary = fmt.Sprintf("%s in %s has dropped %s as late in %s", o.label(), j.Label(),
			inspect.Count(*sample.Late, "record"), inspect.Span(sample.Age))
		f.Note("read", inspect.Count(read, "record"))
		f.Note("watermark", sample.Watermark.String())

		dropped := *sample.Late
		if first, _, ok := o.watched(); ok {
			before, _ := first.records()
			dropped, read = o.newlyLate(), read-before
			f.Summary += fmt.Sprintf(", %d of them in the last %s", dropped, inspect.Span(sample.At.Sub(first.At)))
		}
		f.Summary += "."
		if dropped == 0 || float64(dropped) < lateShare*float64(read) {
			f.Severity = inspect.Info
		}
		return &f
	}),
}

// newlyLate counts the records that were dropped between the samples.
func (o *Operator) newlyLate() int64 {
	first, last, ok := o.watched()
	if !ok || first.Late == nil || last.Late == nil {
		return 0
	}
	return max(0, *last.Late-*first.Late)
}
