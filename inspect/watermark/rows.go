package watermark

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"example.com/fkinspect/inspect"
)

// A Row is one partition as a report lists it. What is unknown is nil, and durations are in seconds.
type Row struct {
	inspect.Partition
	State        State      `json:"state"`
	MaxTimestamp *time.Time `json:"max_timestamp"`
	// Behind is how far it trails the newest partition.
	Behind      *float64 `json:"behind"`
	MaxDisorder *float64 `json:"max_disorder"`
	Sampled     int64    `json:"sampled"`
	// FutureOffset is the offset of a record that is far in the future.
	FutureOffset *int64 `json:"future_offset,omitempty"`
}

// Rows lists the partitions in order.
func (a *Assessment) Rows() []Row {
	rows := make([]Row, len(a.verdicts))
	for i, v := range a.verdicts {
		row := Row{Partition: v.Partition, State: v.state, Sampled: v.Sample.Records()}
		if highest := v.Sample.Highest(); !highest.IsZero() {
			row.MaxTimestamp, row.Behind = printable(highest), new(v.trail.Seconds())
			row.MaxDisorder = new(v.Sample.Disorder.longest().Seconds())
		}
		if future := cmp.Or(v.Sample.Future, v.Unread); future != nil {
			row.FutureOffset = &future.Offset
		}
		rows[i] = row
	}
	return rows
}

// A Summary describes the samples of all the partitions together.
type Summary struct {
	Records    int64 `json:"records"`
	Tombstones int64 `json:"tombstones"`
	Unreadable int64 `json:"unreadable"`
	// Why says what was wrong with the unreadable records.
	Why string `json:"unreadable_because,omitempty"`
	// Late counts the records beyond the job's bound, if that was given.
	Late *int64 `json:"late,omitempty"`
	// Disorder is how far records were behind the latest before them in their
	// partition, and Gaps how far event time jumped ahead there.
	Disorder *Percentiles `json:"disorder"`
	Gaps     *Percentiles `json:"gaps"`
}

// Percentiles are in seconds. Each may be somewhat high, and is never low; Max is exact.
type Percentiles struct {
	P50  float64 `json:"p50"`
	P99  float64 `json:"p99"`
	P999 float64 `json:"p999"`
	Max  float64 `json:"max"`
}

// Summary sums up the samples.
func (a *Assessment) Summary() *Summary {
	s := &Summary{
		Records: a.whole.Records(), Tombstones: a.whole.Tombstones, Why: a.whole.Unreadable(),
		Disorder: a.whole.Disorder.percentiles(), Gaps: a.whole.Gaps.percentiles(),
	}
	if a.OutOfOrderness != nil {
		s.Late = &a.whole.Late
	}
	for _, count := range a.whole.Forms[Missing:] {
		s.Unreadable += count
	}
	return s
}

func (h Histogram) percentiles() *Percentiles {
	if len(h) == 0 {
		return nil
	}
	return &Percentiles{h.quantile(0.5).Seconds(), h.quantile(0.99).Seconds(), h.quantile(0.999).Seconds(), h.longest().Seconds()}
}

// Unreadable counts the records that gave no time by their reason, leaving out tombstones.
func (s *Sample) Unreadable() string {
	var reasons []string
	for form := Missing; form < formCount; form++ {
		if s.Forms[form] > 0 {
			reasons = append(reasons, fmt.Sprintf("%s %s", inspect.Count(s.Forms[form], "record"), form))
		}
	}
	return strings.Join(reasons, "; ")
}

// clock names the clock, and the forms in which it was found.
func (a *Assessment) clock() string {
	var forms []string
	for form := range Tombstone {
		if a.whole.Forms[form] > 0 {
			forms = append(forms, form.String())
		}
	}
	if len(forms) == 0 {
		return a.Clock.String()
	}
	return fmt.Sprintf("%s (%s)", a.Clock, strings.Join(forms, "; "))
}
