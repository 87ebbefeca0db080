package job

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"example.com/fkinspect/inspect"
)

// An Operator is a box in Flink's job graph: a chain of operators, run as one task.
type Operator struct {
	ID, Name    string
	Parallelism int
	SlotGroup   string // empty before Flink 1.20
	Inputs      []*Operator
	// Keyed says that an input is partitioned by key.
	Keyed bool
	// EventTime says that the plan shows it to wait for watermarks. Timers in
	// a process function do too, and are invisible.
	EventTime bool
	// These count its subtasks that run, that deploy or restore, and that have no slot yet.
	Running, Starting, Waiting int
	// Samples holds its metrics: none, the first, or the first and the latest.
	Samples []Sample
}

// A Sample is an operator's metrics at one time. Counts begin at its last restart.
type Sample struct {
	At time.Time
	// Age is how long its youngest subtask had been running.
	Age      time.Duration
	Subtasks []Subtask
	// Watermark is the lowest input watermark of its subtasks. For a source,
	// it is the highest that any of them has emitted.
	Watermark Watermark
	// Each of these is nil unless an operator of the chain has the metric.
	Late, Backlog *int64
	Commits       *Commits
	// Splits is nil if they were not read.
	Splits []Split
}

// Commits counts what became of a sink's transactions.
type Commits struct {
	// Begun leaves out those that came from a restored checkpoint. The others include them.
	Begun, Succeeded, Failed int64
}

// A Subtask is one running instance of an operator.
type Subtask struct {
	Index   int32
	Host    string
	In, Out int64 // records, from and to other tasks
	// Busy and Backpressured are shares of the last minute.
	Busy, Backpressured float64
}

// A Split is a unit of a source's input, such as a Kafka partition.
type Split struct {
	// Name is "<topic>-<partition>" for Kafka, with underscores for the topic's dots.
	Name string
	// Offset is that of the last record read. It is nil for other connectors.
	Offset *int64
	// Watermark is nil before Flink 2.1.
	Watermark *Watermark
	IdleFor   time.Duration // in all, since the restart
}

// A Watermark is an event time in milliseconds.
type Watermark int64

// A task has NoWatermark until each input has sent one, and EndOfTime once all have finished.
const (
	NoWatermark Watermark = math.MinInt64
	EndOfTime   Watermark = math.MaxInt64
)

// Time returns the watermark as a time.
func (w Watermark) Time() time.Time { return time.UnixMilli(int64(w)) }

func (w Watermark) String() string {
	if w == NoWatermark {
		return "none"
	}
	return inspect.Moment(w.Time())
}

// Source reports whether the operator begins the job.
func (o *Operator) Source() bool { return len(o.Inputs) == 0 }

// Committer reports whether the chain ends in a sink that commits in two phases, as every KafkaSink does.
func (o *Operator) Committer() bool { return strings.Contains(o.Name, ": Committer") }

// Latest returns the latest sample, which is empty if there is none.
func (o *Operator) Latest() Sample {
	if len(o.Samples) == 0 {
		return Sample{Watermark: NoWatermark}
	}
	return o.Samples[len(o.Samples)-1]
}

// watched returns two samples between which the operator ran on, if there are such.
func (o *Operator) watched() (first, last Sample, ok bool) {
	if len(o.Samples) < 2 {
		return first, last, false
	}
	first, last = o.Samples[0], o.Latest()
	return first, last, last.Age > first.Age && len(first.Subtasks) == len(last.Subtasks)
}

// upstream returns every operator whose output reaches this one.
func (o *Operator) upstream() []*Operator {
	all := slices.Clone(o.Inputs)
	for i := 0; i < len(all); i++ {
		for _, input := range all[i].Inputs {
			if !slices.Contains(all, input) {
				all = append(all, input)
			}
		}
	}
	return all
}

// Subtask returns the subtask with this index, or nil if it is not running.
func (s Sample) Subtask(index int32) *Subtask {
	i, found := slices.BinarySearchFunc(s.Subtasks, index, func(s Subtask, index int32) int { return cmp.Compare(s.Index, index) })
	if !found {
		return nil
	}
	return &s.Subtasks[i]
}

func (s Sample) records() (in, out int64) {
	for _, subtask := range s.Subtasks {
		in, out = in+subtask.In, out+subtask.Out
	}
	return in, out
}

// backpressure is the share of time for which the worst subtask waits to send.
func (s Sample) backpressure() (share float64) {
	for _, subtask := range s.Subtasks {
		share = max(share, subtask.Backpressured)
	}
	return share
}
