package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/flinkx/rest"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/job"
	"example.com/fkinspect/kafkax"
)

// nextArgs adds to a command those of the target's flags that it takes. The target may be nil.
func (t *flinkTarget) nextArgs(next []string) []string {
	if t == nil || len(next) == 0 {
		return next
	}
	var chosen, prefixes []string
	if t.job != "" {
		chosen = []string{"--job", t.job}
	}
	for _, prefix := range t.prefixes {
		prefixes = append(prefixes, "--job-prefix", prefix)
	}
	switch next[0] {
	case "job":
		return slices.Concat(next, t.args)
	case "partitions", "watermark":
		return slices.Concat(next, t.args, chosen)
	case "txn", "abort", "commit":
		return slices.Concat(next, t.args, chosen, prefixes)
	}
	return next
}

// before returns an examination that first lets ask consult Flink, if --flink
// was given. What ask could not learn is added to the gaps.
func (f *flinkFlags) before(examine examination, ask func(context.Context, *flinkTarget) ([]inspect.Gap, error)) examination {
	return func(ctx context.Context, cluster *kafkax.Cluster) (*render.Document, error) {
		target, err := f.open()
		if err != nil {
			return nil, err
		}
		if target == nil {
			return examine(ctx, cluster)
		}
		defer target.Close()

		// A frozen JobManager must leave time for Kafka.
		deadline, _ := ctx.Deadline()
		share, cancel := context.WithTimeout(ctx, time.Until(deadline)*2/3)
		defer cancel()
		gaps, err := ask(share, target)
		if err != nil {
			return nil, err
		}
		doc, err := examine(ctx, cluster)
		if err != nil {
			return nil, err
		}
		doc.Gaps = append(doc.Gaps, gaps...)
		for i := range doc.Findings {
			doc.Findings[i].Next = target.nextArgs(doc.Findings[i].Next)
		}
		return doc, nil
	}
}

// unheard is the gap for a cluster whose jobs could not be listed.
func unheard(err error) []inspect.Gap {
	return []inspect.Gap{{Reason: rest.Reason(err), Scope: "Flink", Detail: withFlinkHint(err).Error()}}
}

// reading returns what the one job that is meant reads, or nil and a gap.
func (t *flinkTarget) reading(ctx context.Context, cmd *cobra.Command, query job.Query) (*job.Reading, []inspect.Gap, error) {
	all, err := t.Jobs(ctx)
	if err != nil {
		return nil, unheard(err), nil
	}
	query.Job, query.Splits = t.job, true
	j, err := query.ChooseOne(all)
	if err != nil {
		return nil, nil, err
	}

	status := render.NewStatus(cmd.ErrOrStderr())
	defer status.Clear()
	gaps := t.Measure(ctx, j, query, func() { status.Show(awaitingMetrics(query)) })
	reading := j.Reading()
	if len(gaps) == 0 && !reading.Whole {
		detail := fmt.Sprintf("cannot tell what it reads: it is %s, and no KafkaSource of it runs in full", j.State)
		gaps = append(gaps, inspect.Gap{Reason: inspect.Unsupported, Scope: j.Label(), Detail: detail})
	}
	return reading, gaps, nil
}
