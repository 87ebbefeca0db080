package rest

import (
	"cmp"
	"context"
	"math"
	"net/url"
	"strings"
	"time"

	"example.com/fkinspect/inspect/job"
)

// A meter samples the metrics of one operator.
type meter struct {
	*reader
	operator *job.Operator
	// names lists the operator's metrics, without their subtasks. Flink mangles
	// and cuts the names in them, so they are matched and never built.
	names []string
}

func (m *meter) vertex() string { return m.path + "/vertices/" + url.PathEscape(m.operator.ID) }

// pulse begins a sample with the running subtasks, and says how old their metrics are.
//
// Flink does not date its metrics. But a task is always busy, idle or
// backpressured, so those three times add up to its age when it was measured.
func (m *meter) pulse(ctx context.Context) (sample job.Sample, age time.Duration, err error) {
	var reply struct {
		Now      millis `json:"now"`
		Subtasks []struct {
			Index     int32             `json:"subtask"`
			Status    string            `json:"status"`
			Host      string            `json:"host"`
			Endpoint  string            `json:"endpoint"`
			Durations map[string]millis `json:"status-duration"`
			Metrics   struct {
				Complete      bool   `json:"read-records-complete"`
				In            int64  `json:"read-records"`
				Out           int64  `json:"write-records"`
				Busy          number `json:"accumulated-busy-time"`
				Idle          number `json:"accumulated-idle-time"`
				Backpressured number `json:"accumulated-backpressured-time"`
			} `json:"metrics"`
		} `json:"subtasks"`
	}
	if err := m.get(ctx, m.vertex(), &reply); err != nil {
		return sample, 0, err
	}
	sample.Age = math.MaxInt64
	for _, s := range reply.Subtasks {
		if s.Status != "RUNNING" {
			continue
		}
		host, _, _ := strings.Cut(cmp.Or(s.Host, s.Endpoint), ":")
		sample.Subtasks = append(sample.Subtasks, job.Subtask{Index: s.Index, Host: host, In: s.Metrics.In, Out: s.Metrics.Out})
		running := s.Durations["RUNNING"].duration()
		measured := running
		if clock := float64(s.Metrics.Busy + s.Metrics.Idle + s.Metrics.Backpressured); !math.IsNaN(clock) { // as it is for a legacy source
			measured = min(running, millis(clock).duration())
		}
		sample.Age, age = min(sample.Age, measured), max(age, running-measured)
		if !s.Metrics.Complete {
			age = math.MaxInt64
		}
	}
	sample.At = reply.Now.time().Add(-age)
	return sample, age, nil
}

// fill completes a sample from [meter.pulse].
func (m *meter) fill(ctx context.Context, sample *job.Sample) error {
	if err := m.addLoad(ctx, sample); err != nil {
		return err
	}
	if err := m.list(ctx); err != nil {
		return err
	}
	const (
		input, output = "currentInputWatermark", ".currentOutputWatermark"
		late, backlog = ".numLateRecordsDropped", ".pendingRecords"
	)
	values, err := m.values(ctx, func(name string) bool {
		return name == input || hasSuffix(name, late, backlog) || hasSuffix(name, commitMetrics...) || m.operator.Source() && hasSuffix(name, output)
	})
	if err != nil {
		return err
	}
	sample.Late, sample.Backlog, sample.Commits = values.sum(late), values.sum(backlog), values.commits()
	sample.Watermark = job.NoWatermark
	for name, value := range values {
		if name == input {
			sample.Watermark = value.Min.watermark()
		} else if strings.HasSuffix(name, output) {
			sample.Watermark = max(sample.Watermark, value.Max.watermark())
		}
	}
	return nil
}

func (m *meter) addLoad(ctx context.Context, sample *job.Sample) error {
	var reply struct {
		Subtasks []struct {
			Index         int32  `json:"subtask"`
			Busy          number `json:"busyRatio"`
			Backpressured number `json:"ratio"`
		} `json:"subtasks"`
	}
	if err := m.get(ctx, m.vertex()+"/backpressure", &reply); err != nil {
		return err
	}
	for _, s := range reply.Subtasks {
		if subtask := sample.Subtask(s.Index); subtask != nil {
			subtask.Busy, subtask.Backpressured = s.Busy.share(), s.Backpressured.share()
		}
	}
	return nil
}

var commitMetrics = []string{".failedCommittables", ".successfulCommittables", ".alreadyCommittedCommittables", ".totalCommittables"}

func (v values) commits() *job.Commits {
	var counts [4]int64
	for i, suffix := range commitMetrics {
		sum := v.sum(suffix)
		if sum == nil {
			return nil
		}
		counts[i] = *sum
	}
	return &job.Commits{Failed: counts[0], Succeeded: counts[1] + counts[2], Begun: counts[3]}
}
