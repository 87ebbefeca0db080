package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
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
	// stopped holds a gap if someone has stopped the job. It keeps no finding alive.
	stopped []inspect.Gap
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
	// The jobs of one Flink cluster share a client, and so its limit on requests and what it has read.
	clients := map[string]*rest.Client{}
	var wg sync.WaitGroup
	for i, config := range c.jobs {
		j := &jobRound{jobConfig: config, onFlink: &render.Document{}}
		if jobs[i] = j; !j.hasFlink() {
			continue
		}
		target, err := j.flink.open() // anew each round, as tokens and certificates are renewed
		if err != nil {
			j.onFlink.Gaps = []inspect.Gap{j.gap(err)}
			continue
		}
		access := render.CommandLine(target.args)
		target.Client = cmp.Or(clients[access], target.Client)
		clients[access] = target.Client

		status.Show(forUpTo("Reading Flink's metrics", c.flinkObserve))
		wg.Go(func() {
			if err := j.examineOnFlink(ctx, target, c.flinkObserve); err != nil {
				j.onFlink.Gaps = append(j.onFlink.Gaps, j.gap(err))
			}
		})
	}
	wg.Wait()
	for _, client := range clients {
		client.Close()
	}
	return jobs
}

func (j *jobRound) examineOnFlink(ctx context.Context, target *flinkTarget, observe time.Duration) error {
	reads := len(j.groups)+len(j.source.Topics) > 0
	snapshot, doc, err := examineJobs(ctx, target, job.Query{Observe: observe, IdleAfter: j.source.IdleAfter, Splits: reads}, func(string) {})
	if err != nil {
		return err
	}
	// Flink forgets such a job within the hour, and it is a gap from then on too.
	if last := snapshot.Jobs[0]; last.State.Ended() && last.State != job.Failed && !last.Batch {
		j.stopped = []inspect.Gap{{Reason: inspect.Unsupported, Scope: j.label, Detail: "nothing runs that could be checked: " + last.Standing()}}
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
	gap := inspect.GapOf(rest.Reason(err), j.label, err)
	if _, unknown := errors.AsType[*inspect.UnknownNameError](err); unknown || errors.Is(err, errSeveralJobs) {
		gap.Reason = inspect.Unsupported
	}
	return gap
}
