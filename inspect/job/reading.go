package job

import (
	"slices"
	"strings"
	"time"

	"example.com/fkinspect/inspect"
)

// A Reading is what a running job reads, for the checks that know only Kafka.
type Reading struct {
	Job *Job
	// Whole says that every reader of every source was heard, so that a
	// partition which the job does not have is one that it does not read.
	Whole bool
	// Stalls are those of [Job.Stalls].
	Stalls []Stall

	splits map[string]SplitReading
}

// A SplitReading is how a job stands on one partition.
type SplitReading struct {
	// Next is the offset after the last record that it has read since it started, or 0.
	Next int64
	// Watermark is the lowest among the operators that the source feeds.
	Watermark Watermark
	// Holds says that the partition is behind a stall.
	Holds bool
}

// Reading sums up the job's sources, whose splits must have been read.
func (j *Job) Reading() *Reading {
	r := &Reading{Job: j, Whole: j.up(), Stalls: j.Stalls(), splits: map[string]SplitReading{}}
	holding := map[string]bool{}
	for _, stall := range r.Stalls {
		for _, name := range stall.Silent {
			holding[name] = true
		}
	}
	for _, o := range j.Operators {
		if !o.Source() {
			continue
		}
		sample, watermark := o.Latest(), j.watermarkAfter(o)
		r.Whole = r.Whole && (o.Running == 0 || sample.Splits != nil && len(sample.Subtasks) == o.Running)
		for _, split := range sample.Splits {
			if split.Offset != nil {
				r.splits[split.Name] = SplitReading{Next: max(0, *split.Offset+1), Watermark: watermark, Holds: holding[split.Name]}
			}
		}
	}
	// A legacy consumer has other metrics, and so seems to read nothing.
	r.Whole = r.Whole && len(r.splits) > 0
	return r
}

func (j *Job) watermarkAfter(source *Operator) Watermark {
	var watermarks []Watermark
	for _, o := range j.Operators {
		if slices.Contains(o.Inputs, source) {
			watermarks = append(watermarks, o.Latest().Watermark)
		}
	}
	if len(watermarks) == 0 {
		return NoWatermark
	}
	return slices.Min(watermarks)
}

// Split returns how the job stands on a partition, and whether it has it. A nil
// reading has none. Metrics spell a topic's dots as underscores, so "a.b" passes for "a_b".
func (r *Reading) Split(p inspect.Partition) (SplitReading, bool) {
	if r == nil {
		return SplitReading{}, false
	}
	split, known := r.splits[strings.ReplaceAll(p.String(), ".", "_")]
	return split, known
}

// StallFindings returns what [Checks] says of the job's watermarks alone.
func (r *Reading) StallFindings(idleAfter time.Duration) []inspect.Finding {
	return inspect.Checks[*Snapshot]{watermarkCheck}.Run(&Snapshot{Query: Query{IdleAfter: idleAfter}, Jobs: []*Job{r.Job}})
}
