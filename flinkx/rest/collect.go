package rest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/job"
)

// Jobs lists the cluster's jobs, with no more than their names, states and times.
func (c *Client) Jobs(ctx context.Context) ([]*job.Job, error) {
	var reply struct {
		Jobs []struct {
			ID        string    `json:"jid"`
			Name      string    `json:"name"`
			State     job.State `json:"state"`
			Submitted millis    `json:"start-time"`
			Duration  millis    `json:"duration"`
			Since     millis    `json:"last-modification"`
		} `json:"jobs"`
	}
	err := c.get(ctx, "/jobs/overview", &reply)
	if err == nil && reply.Jobs == nil {
		err = errNotFlink
	}
	if errors.Is(err, errNotFound) || errors.Is(err, errNotFlink) {
		err = fmt.Errorf("%w; give the address of the web UI's front page, with its path prefix if it has one", err)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read Flink at %s: %w", c.base, err)
	}
	jobs := make([]*job.Job, len(reply.Jobs))
	for i, j := range reply.Jobs {
		jobs[i] = &job.Job{
			ID: j.ID, Name: j.Name, State: j.State,
			Submitted: j.Submitted.time(), Since: max(j.Since, j.Submitted).time(), Now: (j.Submitted + j.Duration).time(),
		}
	}
	return jobs, nil
}

// Collect reads the jobs that the query asks about, and their metrics. It calls
// waiting once if it has to wait for a second sample. It fails only if the jobs
// cannot be listed; whatever else is unread is a gap. Later calls reuse the
// first one's list of jobs, slots and configuration.
func (c *Client) Collect(ctx context.Context, query job.Query, waiting func()) (*job.Snapshot, []inspect.Gap, error) {
	s, gaps, err := c.snapshot(ctx, query)
	if err != nil {
		return nil, nil, err
	}

	var group sync.WaitGroup
	waiting = sync.OnceFunc(waiting)
	readers := make([]*reader, len(s.Jobs))
	for i, j := range s.Jobs {
		r := c.reader(j)
		readers[i] = r
		group.Go(func() {
			if r.readGraph(ctx) {
				r.readCheckpoints(ctx)
				r.readProgress(ctx)
				r.readFailures(ctx)
				r.readMetrics(ctx, query, waiting)
				r.noteOpenVerdicts(query)
			}
		})
	}
	group.Wait()
	for _, r := range readers {
		gaps = append(gaps, r.gaps...)
	}
	return s, gaps, nil
}

// Describe adds its graph and its checkpoints to a job from [Client.Jobs], and
// brings its state up to date. It reads no metrics, and never waits.
func (c *Client) Describe(ctx context.Context, j *job.Job) []inspect.Gap {
	r := c.reader(j)
	if r.readGraph(ctx) {
		r.readCheckpoints(ctx)
	}
	return r.gaps
}

// Measure adds its graph, checkpoints and metrics to a job from [Client.Jobs]. It
// calls waiting whenever it waits for a second sample.
func (c *Client) Measure(ctx context.Context, j *job.Job, query job.Query, waiting func()) []inspect.Gap {
	r := c.reader(j)
	if r.readGraph(ctx) {
		r.readCheckpoints(ctx)
		r.readMetrics(ctx, query, waiting)
	}
	return r.gaps
}

// A reader fills in one job.
type reader struct {
	*Client
	job  *job.Job
	path string

	mu   sync.Mutex
	gaps []inspect.Gap
}

func (c *Client) reader(j *job.Job) *reader {
	return &reader{Client: c, job: j, path: "/jobs/" + url.PathEscape(j.ID)}
}

// read gets one of the job's resources, and records a gap if it cannot.
func (r *reader) read(ctx context.Context, what, path string, reply any) bool {
	return r.succeeded(what, r.get(ctx, r.path+path, reply))
}

func (r *reader) succeeded(what string, err error) bool {
	if err != nil {
		r.addGap(gapOf(r.job.Label(), what, err))
	}
	return err == nil
}

// addGap keeps one gap for each cause, however many operators it hits.
func (r *reader) addGap(gap inspect.Gap) {
	r.mu.Lock()
	defer r.mu.Unlock()
	at, known := slices.BinarySearchFunc(r.gaps, gap, func(a, b inspect.Gap) int { return cmp.Compare(a.Detail, b.Detail) })
	if !known {
		r.gaps = slices.Insert(r.gaps, at, gap)
	}
}

func (r *reader) readFailures(ctx context.Context) {
	var reply struct {
		History struct {
			Entries []struct {
				At    millis `json:"timestamp"`
				Task  string `json:"taskName"`
				Trace string `json:"stacktrace"`
			} `json:"entries"`
		} `json:"exceptionHistory"`
	}
	r.read(ctx, "its exceptions", "/exceptions", &reply)
	for _, e := range reply.History.Entries {
		r.job.Failures = append(r.job.Failures, job.Failure{At: e.At.time(), Task: e.Task, Trace: e.Trace})
	}
	slices.SortStableFunc(r.job.Failures, func(a, b job.Failure) int { return b.At.Compare(a.At) })
}
