package rest

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/job"
	"example.com/fkinspect/internal/wait"
)

// Flink answers from a cache of metrics, which may be of any age. A request
// starts a refresh in the background, unless there was one in the last 10 s.
const (
	refreshTakes = 250 * time.Millisecond
	// Metrics are fresh at this age. Older ones are asked for again, for up to firstPatience,
	fresh         = 15 * time.Second
	firstPatience = 12 * time.Second
	// and then used unless they are stale.
	stale = 2 * time.Minute
	// Two samples are at least this far apart.
	spacing = time.Second
)

var errStale = errors.New("the JobManager has none that are recent; a TaskManager may not be answering, or metrics.fetcher.update-interval is 0")

// readMetrics samples the running operators, and again for as long as a verdict needs it.
func (r *reader) readMetrics(ctx context.Context, query job.Query, waiting func()) {
	var meters []*meter
	for _, o := range r.job.Operators {
		if o.Running > 0 && r.job.State == job.Running {
			meters = append(meters, &meter{reader: r, operator: o})
		}
	}
	if len(meters) == 0 {
		return
	}
	wait.Sleep(ctx, refreshTakes)
	giveUp := time.Now().Add(firstPatience)
	each(meters, func(m *meter) error { return m.first(ctx, giveUp) })
	if query.Splits || r.job.MayBeStalled() {
		each(meters, func(m *meter) error { return m.addSplits(ctx) })
	}

	budget := wait.Budget(ctx, time.Now(), query.Observe, 0.75) // the rest is for the last sample
	for end := time.Now().Add(budget); r.job.Unsettled() && time.Now().Before(end); {
		waiting()
		if !wait.Sleep(ctx, min(spacing, time.Until(end))) {
			break
		}
		each(meters, func(m *meter) error { return m.again(ctx) })
	}
}

// noteOpenVerdicts adds a gap for each check that the samples cannot settle.
func (r *reader) noteOpenVerdicts(query job.Query) {
	if slices.ContainsFunc(r.job.Operators, func(o *job.Operator) bool { return o.Committer() && len(o.Samples) > 0 && o.Latest().Commits == nil }) {
		r.addGap(inspect.Gap{Reason: inspect.Unsupported, Scope: r.job.Label(), Detail: "cannot tell whether its sink drops commits: this Flink does not count them"})
	}
	if r.job.Undecided(query.IdleAfter) {
		r.addGap(inspect.Gap{
			Reason: inspect.Limit, Scope: r.job.Label(),
			Detail: "its watermark is far behind, and only a second sample can tell whether it moves; give --observe more than metrics.fetcher.update-interval",
		})
	}
}

func each(meters []*meter, read func(*meter) error) {
	var group sync.WaitGroup
	for _, m := range meters {
		group.Go(func() { m.succeeded("its metrics", read(m)) })
	}
	group.Wait()
}

// first waits for the JobManager to have fresh metrics, and takes the first sample.
func (m *meter) first(ctx context.Context, giveUp time.Time) error {
	for pause := refreshTakes; ; pause = min(2*pause, spacing) {
		sample, age, err := m.pulse(ctx)
		switch {
		case err != nil, len(sample.Subtasks) == 0: // it has just stopped running
			return err
		case age <= fresh, age <= stale && time.Now().After(giveUp):
			if err := m.fill(ctx, &sample); err != nil {
				return err
			}
			m.operator.Samples = []job.Sample{sample}
			return nil
		case time.Now().After(giveUp):
			return errStale
		case !wait.Sleep(ctx, pause):
			return errNoTime
		}
	}
}

// again replaces the latest sample, if the JobManager has newer metrics.
func (m *meter) again(ctx context.Context) error {
	o := m.operator
	if len(o.Samples) == 0 {
		return nil
	}
	sample, age, err := m.pulse(ctx)
	if err != nil || age > stale || len(sample.Subtasks) == 0 || sample.At.Sub(o.Latest().At) < spacing/2 {
		return err
	}
	if err := m.fill(ctx, &sample); err != nil {
		return err
	}
	if o.Samples[0].Splits != nil {
		if sample.Splits, err = m.splits(ctx); err != nil {
			return err
		}
	}
	o.Samples = append(o.Samples[:1], sample)
	return nil
}

// addSplits adds a source's splits to its first sample. There may be thousands,
// so they are read only when they matter.
func (m *meter) addSplits(ctx context.Context) (err error) {
	if o := m.operator; o.Source() && len(o.Samples) > 0 {
		o.Samples[0].Splits, err = m.splits(ctx)
	}
	return err
}
