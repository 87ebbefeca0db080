package cli

import (
	"context"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/job"
	"example.com/fkinspect/inspect/watermark"
	"example.com/fkinspect/kafkax"
)

const (
	maxParallelism = 1 << 15 // Flink's own limit
	// wholeLogTimeout is the default time limit with --sample all.
	wholeLogTimeout = time.Hour
	wholeLog        = math.MaxInt64
)

func newWatermarkCommand() *cobra.Command {
	var flags clusterFlags
	var query watermark.Query
	var flink flinkFlags
	cmd := &cobra.Command{
		Use:   "watermark",
		Short: "Find the partition that holds event time back",
		Long: `Sample the end of each partition, say which one would hold a job's watermark
back and why, and recommend watermark settings. Several topics are taken as one
source. Kafka cannot show the job's settings, so give those that you know.`,
		Example: `  fkinspect watermark -b broker:9092 --topic clicks
  fkinspect watermark -b broker:9092 --topic clicks --group sessions \
    --time-field event.time --out-of-orderness 5s --parallelism 8`,
		Args: takes(0, 0, "watermark takes only flags, such as --topic TOPIC"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(query.Topics) == 0 && query.Group == "" {
				return errors.New("name the source with --topic or --group")
			}
			if query.Sample == wholeLog && !cmd.Flags().Changed("timeout") {
				flags.timeout = wholeLogTimeout
			}
			query.Observe = flags.observe
			asked := job.Query{Observe: flags.observe}
			if cmd.Flags().Changed("flink") && !cmd.Flags().Changed("observe") {
				asked.Observe = flinkObserve
			}
			if cmd.Flags().Changed("flink") && !cmd.Flags().Changed("timeout") {
				flags.timeout += 2 * asked.Observe
			}
			examine := func(ctx context.Context, cluster *kafkax.Cluster) (*render.Document, error) {
				status := render.NewStatus(cmd.ErrOrStderr())
				defer status.Clear()
				return examineWatermark(ctx, cluster, query, status)
			}
			return flags.run(cmd, flink.before(examine, func(ctx context.Context, target *flinkTarget) (gaps []inspect.Gap, err error) {
				query.Reading, gaps, err = target.reading(ctx, cmd, asked)
				return gaps, err
			}))
		},
	}
	namesVar(cmd.Flags(), &query.Topics, "topic", "a `TOPIC` of the source")
	cmd.Flags().Func("group", "count each partition only as far as this `GROUP` has read", func(name string) error {
		if query.Group != "" && query.Group != name || strings.TrimSpace(name) == "" {
			return errors.New("a watermark is one job's, so name one group")
		}
		query.Group = name
		return nil
	})
	registerSource(cmd.Flags(), &query)
	cmd.Flags().Func("sample", "`NUMBER` of records to read from each partition, or all (default 1000, or fewer if they are large)",
		func(text string) (err error) { query.Sample, err = parseSample(text); return err })
	flink.register(cmd.Flags(), "to see whether the job's watermark does stall")
	flags.register(cmd)
	return cmd
}

// registerSource adds the flags that describe a job's source.
func registerSource(flags *pflag.FlagSet, query *watermark.Query) {
	durationVar(flags, &query.IdleAfter, "idle-after", 5*time.Minute, "how far a partition may trail the others")
	durationVar(flags, &query.Idleness, "idleness", 0, "the job's idleness timeout, if it sets one")
	flags.Func("out-of-orderness", "the job's bound on disorder, as a `DURATION`", func(text string) error {
		query.OutOfOrderness = new(time.Duration)
		return (*duration)(query.OutOfOrderness).Set(text)
	})
	flags.Func("parallelism", "the `NUMBER` of the source's subtasks", func(text string) (err error) {
		if query.Parallelism, err = strconv.Atoi(text); err != nil || query.Parallelism < 1 || query.Parallelism > maxParallelism {
			return errors.New("write a number from 1 to 32768")
		}
		return nil
	})
	flags.Func("time-field", "take event time from this `FIELD` of a JSON value, such as event.time, or from header:NAME (default: the Kafka timestamp)",
		func(text string) (err error) { query.Clock, err = watermark.ParseClock(text); return err })
}

func parseSample(text string) (int64, error) {
	if strings.EqualFold(text, "all") {
		return wholeLog, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 1 {
		return 0, errors.New("write a number of records such as 5000, or all")
	}
	return n, nil
}

func examineWatermark(ctx context.Context, cluster *kafkax.Cluster, query watermark.Query, status *render.Status) (*render.Document, error) {
	snapshot, gaps, err := cluster.EventTime(ctx, query, samplingStatus{status})
	if err != nil {
		return nil, err
	}
	assessment := watermark.Assess(snapshot)
	findings, unrelated := assessment.WithJob(watermark.Checks.Run(assessment))
	return &render.Document{
		Report:      inspect.Report{Findings: findings, Gaps: append(gaps, unrelated...)},
		Watermark:   assessment.Predict(),
		EventTime:   assessment.Rows(),
		Sample:      assessment.Summary(),
		Recommended: assessment.Recommend(),
	}, nil
}

// samplingStatus shows a [kafkax.Progress] on a status line.
type samplingStatus struct{ *render.Status }

func (s samplingStatus) Reading(done, total int64) { s.ShowBar(done, total, "offset") }
func (s samplingStatus) Waiting()                  { s.Show("Watching the quiet partitions for signs of life...") }
