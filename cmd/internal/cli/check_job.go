package cli

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/flinkx/rest"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/job"
	"example.com/fkinspect/kafkax"
)

// A jobRound is what one round learns of a configured job.
type jobRound struct {
	*jobConfig
	onFlink, atSource *render.Document
	// These are nil unless Flink answered, with one job.
	target  *flinkTarget
	job     *job.Job
	reading *job.Reading
}

func (c *checkRun) askFlink(ctx context.Context, status *render.Status) []*jobRound {
	// A frozen JobManager must leave time for Kafka.
	ctx, cancel := context.WithTimeout(ctx, c.timeout/2)
	defer cancel()
	jobs := make([]*jobRound, len(c.jobs))
	var wg sync.WaitGroup
	for i, config := range c.jobs {
		j := &jobRound{jobConfig: config}
		if jobs[i] = j; j.hasFlink() {
			status.Show("Reading Flink's metrics, for up to " + inspect.Span(c.flinkObserve) + "...")
			wg.Go(func() {
				if err := j.examineOnFlink(ctx, c.flinkObserve); err != nil {
					j.onFlink.Gaps = append(j.onFlink.Gaps, j.gap(err))
				}
			})
		}
	}
	wg.Wait()
	return jobs
}

func (j *jobRound) examineOnFlink(ctx context.Context, observe time.Duration) error {
	j.onFlink = &render.Document{}
	target, err := j.flink.open() // anew each round, as tokens and certificates are renewed
	if err != nil {
		return err
	}
	defer target.Close()
	reads := len(j.groups)+len(j.source.Topics) > 0
	snapshot, doc, err := examineJobs(ctx, target, job.Query{Observe: observe, IdleAfter: j.source.IdleAfter, Splits: reads}, func(string) {})
	if err != nil {
		return err
	}
	if j.onFlink = doc; !reads && len(j.prefixes) == 0 {
		return nil
	}
	if j.job, err = (job.Query{}).ChooseOne(snapshot.Jobs); err != nil {
		return errSeveralJobs
	}
	if j.target = target; reads {
		j.reading = j.job.Reading()
	}
	target.prefixes = j.prefixes
	return nil
}

func (j *jobRound) examineSource(ctx context.Context, cluster *kafkax.Cluster, observe time.Duration) {
	query := j.source
	if query.Observe, query.Reading = observe, j.reading; len(j.groups) == 1 {
		query.Group = j.groups[0]
	}
	doc, err := examineWatermark(ctx, cluster, query, render.NewStatus(io.Discard))
	if err != nil {
		doc = &render.Document{Report: inspect.Report{Gaps: []inspect.Gap{j.gap(err)}}}
	}
	doc.Findings = slices.DeleteFunc(doc.Findings, func(f inspect.Finding) bool { return f.Check == "job-watermark-stalled" }) // Flink's part has it
	j.atSource = doc
}

var errSeveralJobs = errors.New("its Flink cluster runs several jobs, so say which with the key job")

// gap words a part of the job that could not be examined at all.
func (j *jobConfig) gap(err error) inspect.Gap {
	gap := inspect.Gap{Reason: rest.Reason(err), Scope: j.label, Detail: strings.ReplaceAll(err.Error(), "\n", ". ")}
	if _, unknown := errors.AsType[*inspect.UnknownNameError](err); unknown || errors.Is(err, errSeveralJobs) {
		gap.Reason = inspect.Unsupported
	}
	return gap
}
