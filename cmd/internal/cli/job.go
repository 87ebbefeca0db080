package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/job"
	"example.com/fkinspect/kb"
)

// flinkObserve covers one refresh of Flink's metrics, which comes every 10 s by default.
const flinkObserve = 15 * time.Second

func newJobCommand() *cobra.Command {
	var flags reportFlags
	var times timeFlags
	var flink flinkFlags
	var query job.Query
	cmd := &cobra.Command{
		Use:   "job --flink URL",
		Short: "Find why a Flink job is not checkpointing or not keeping up",
		Long: `Read a cluster's jobs from Flink's REST API, and find restart loops, failing
checkpoints, the bottleneck, key skew, stalled watermarks, late records, dropped
commits, missing slots and settings that do not exist. It sends only GET
requests, and needs no Kafka.

Flink refreshes its metrics every 10 seconds, so a verdict that needs two
samples takes that long.`,
		Example: `  fkinspect job --flink http://jobmanager:8081
  fkinspect job --flink https://gateway/flink --job orders --flink-token-file token`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			target, err := flink.open()
			if target == nil {
				return cmp.Or(err, errNoFlink)
			}
			defer target.Close()
			ctx, cancel, err := times.limit(cmd)
			if err != nil {
				return err
			}
			defer cancel()

			query.Observe = times.observe
			status := render.NewStatus(cmd.ErrOrStderr())
			_, doc, err := examineJobs(ctx, target, query, status.Show)
			status.Clear()
			if cmd.Context().Err() != nil {
				return errInterrupted
			}
			if err != nil {
				return err
			}
			return flags.report(cmd, doc, nil)
		},
	}
	flink.register(cmd.Flags(), "with its path prefix")
	durationVar(cmd.Flags(), &query.IdleAfter, "idle-after", 5*time.Minute, "how long a watermark may be held back")
	times.register(cmd.Flags(), flinkObserve, time.Minute)
	flags.register(cmd.Flags())
	return cmd
}

// examineJobs collects the snapshot of a Flink cluster, and judges it.
func examineJobs(ctx context.Context, target *flinkTarget, query job.Query, progress func(string)) (*job.Snapshot, *render.Document, error) {
	snapshot, gaps, err := target.collect(ctx, query, progress)
	if err != nil {
		return nil, nil, err
	}
	if err := annotate(snapshot); err != nil {
		return nil, nil, err
	}
	doc := &render.Document{Report: inspect.Report{Findings: job.Checks.Run(snapshot), Gaps: gaps}, Jobs: snapshot.Rows()}
	if last := snapshot.Jobs[0]; last.State.Ended() && len(doc.Findings)+len(gaps) == 0 {
		doc.Conclusion = "Nothing to judge: " + last.Label() + " is " + string(last.State) + "."
	}
	return snapshot, doc, nil
}

// annotate adds what the knowledge base knows of the cluster's keys and of each job's last failure.
func annotate(s *job.Snapshot) error {
	articles, err := kb.All()
	if err != nil {
		return err
	}
	for _, c := range kb.Correct(articles, strings.Join(s.Keys, "\n")) {
		if !c.Deprecated {
			s.Invented = append(s.Invented, job.Invention{Key: c.Name, Real: c.Use, Article: c.Article})
		}
	}
	for _, j := range s.Jobs {
		if len(j.Failures) == 0 {
			continue
		}
		failure := &j.Failures[0]
		explainer, err := kb.NewExplainer(articles)
		if err != nil {
			return err
		}
		_, _ = explainer.Read(j.Name, strings.NewReader(failure.Trace)) // a trace that is no text matches nothing
		if matches := explainer.Matches(); len(matches) > 0 {
			failure.Article, failure.Means = matches[0].Article.ID, matches[0].Messages[0].Means
		}
	}
	return nil
}
