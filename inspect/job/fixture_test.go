package job

import "time"

var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func ago(d time.Duration) time.Time { return now.Add(-d) }

func mark(behind time.Duration) Watermark { return Watermark(ago(behind).UnixMilli()) }

// A fixture is a healthy job, a day old: a source, a keyed map and a window with a sink.
type fixture struct {
	*Job
	snapshot               *Snapshot
	source, enrich, window *Operator
}

func newFixture() fixture {
	var f fixture
	operator := func(name string, inputs ...*Operator) *Operator {
		o := &Operator{Name: name, Parallelism: 2, Running: 2, Inputs: inputs, Keyed: len(inputs) > 0}
		for i := range int64(2) {
			before := time.Duration(1-i) * 10 * time.Second
			subtask := func(index int32) Subtask {
				return Subtask{Index: index, In: 9000 + 100*i, Out: 9000 + 100*i, Busy: 0.1}
			}
			o.Samples = append(o.Samples, Sample{
				At: ago(before), Age: 25*time.Hour - before, Watermark: mark(before + time.Second), Subtasks: []Subtask{subtask(0), subtask(1)},
			})
		}
		return o
	}
	f.source = operator("source")
	f.enrich = operator("enrich", f.source)
	f.window = operator("window", f.enrich)
	f.window.EventTime = true
	f.Job = &Job{
		ID: "1", Name: "orders", State: Running, Now: now, Submitted: ago(25 * time.Hour), Since: ago(25 * time.Hour),
		Operators:   []*Operator{f.source, f.enrich, f.window},
		Checkpoints: &Checkpoints{Interval: time.Minute, Timeout: 10 * time.Minute},
	}
	f.checkpoints("", "", "")
	f.snapshot = &Snapshot{Query: Query{IdleAfter: 5 * time.Minute}, Slots: &Slots{Total: 2}, Jobs: []*Job{f.Job}}
	return f
}

const (
	expired  = "Checkpoint expired before completing."
	declined = "Asynchronous task checkpoint failed."
	dropped  = "Checkpoint Coordinator is suspending."
)

// checkpoints replaces the history: a minute apart, newest first, each with its reason for failing.
func (f fixture) checkpoints(reasons ...string) {
	c := f.Checkpoints
	c.History, c.Last = nil, nil
	for i, reason := range reasons {
		attempt := Checkpoint{ID: int64(100 - i), Status: Aborted, Began: ago(time.Duration(i)*time.Minute + 5*time.Second), Took: time.Second, Reason: reason}
		if reason == "" {
			attempt.Status = Completed
			if c.Last == nil {
				c.Last = &attempt
			}
		}
		c.History = append(c.History, attempt)
	}
}

// sizes replaces the history with checkpoints of these sizes in MiB, oldest first.
func (f fixture) sizes(mib ...int64) {
	f.checkpoints(make([]string, len(mib))...)
	for i, size := range mib {
		f.Checkpoints.History[len(mib)-1-i].Size = size << 20
	}
}

// fail adds failures of one task, newest first.
func (f fixture) fail(ages ...time.Duration) {
	for _, age := range ages {
		f.Failures = append(f.Failures, Failure{At: ago(age), Task: "enrich (1/2) - execution #7", Trace: "java.io.IOException: disk full"})
	}
}

// down makes it a job that is restarting, and has never completed a checkpoint.
func (f fixture) down() {
	f.State = "RESTARTING"
	f.checkpoints()
	f.unmeasured()
}

func (f fixture) unmeasured() {
	for _, o := range f.Operators {
		o.Samples = nil
	}
}

// last returns the latest sample, to be changed.
func (o *Operator) last() *Sample { return &o.Samples[len(o.Samples)-1] }

// stall holds the watermark after the source. Of two splits, the first is silent.
func (f fixture) stall(at Watermark) {
	for i := range 2 {
		f.enrich.Samples[i].Watermark, f.window.Samples[i].Watermark = at, at
		f.source.Samples[i].Splits = []Split{{Name: "clicks-0", Offset: new(int64(7))}, {Name: "clicks-1", Offset: new(int64(100 + i))}}
	}
}
