package watermark

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"example.com/fkinspect/inspect"
)

// disorderCheck reports the records that are later than the job's bound, by
// topic. Flink keeps a watermark for each partition, so it must not flag
// partitions that are merely apart in time, or a record exactly at the bound.
// No more than a recommended bound would let through is only a note.
var disorderCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "watermark-disorder",
		Article: "late-records-dropped",
		Finds:   "Records are later than --out-of-orderness.",
	},
	Judge: func(a *Assessment) []inspect.Finding {
		sums, worst := map[string]*Sample{}, map[string]*Split{}
		for _, split := range a.Splits {
			if sums[split.Topic] == nil {
				sums[split.Topic], worst[split.Topic] = &Sample{}, split
			}
			sums[split.Topic].merge(&split.Sample)
			if split.Sample.Late > worst[split.Topic].Sample.Late {
				worst[split.Topic] = split
			}
		}

		var findings []inspect.Finding
		for _, topic := range a.topics() {
			if sums[topic].Late > 0 {
				findings = append(findings, a.disorder(sums[topic], worst[topic]))
			}
		}
		return findings
	},
}

func (a *Assessment) disorder(sum *Sample, worst *Split) inspect.Finding {
	records := sum.Disorder.count()
	share := float64(sum.Late) / float64(records)
	f := a.finding(worst.Topic)
	f.Subject.Partition = &worst.Number
	f.Summary = fmt.Sprintf("%s of the records sampled from %s (%s of %s) came more than %s out of order, by up to %s.",
		finePercent(share), worst.Topic, humanize.Comma(sum.Late), humanize.Comma(records),
		inspect.Span(*a.OutOfOrderness), inspect.Span(sum.Disorder.longest()))
	f.Note("most on", fmt.Sprintf("%s, %s", worst.Partition, inspect.Count(worst.Sample.Late, "record")))
	f.Settle = "A window drops such a record only if it has already fired. The job's numLateRecordsDropped counts those."
	if 1-share >= onTimeShare {
		f.Severity = inspect.Info
	}
	return f
}

func finePercent(share float64) string {
	if share < 0.0001 {
		return "under 0.01%"
	}
	return fmt.Sprintf("%.3g%%", 100*share)
}
