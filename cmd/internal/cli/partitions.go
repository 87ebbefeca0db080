package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/job"
	"example.com/fkinspect/inspect/partitions"
	"example.com/fkinspect/kafkax"
)

func newPartitionsCommand() *cobra.Command {
	var flags clusterFlags
	var query partitions.Query
	var checkpointPath string
	var flink flinkFlags
	cmd := &cobra.Command{
		Use:   "partitions",
		Short: "Check that groups read every partition, and keep up",
		Long: `Find the partitions that a group has not discovered, lags on, is blocked on or
is about to lose to retention. Lag is the records that a read_committed reader
can still read: transaction markers and aborted records do not count.`,
		Example: `  fkinspect partitions -b broker:9092 --group billing
  fkinspect partitions -b broker:9092 --group billing --checkpoint s3://flink/checkpoints/JOB_ID`,
		Args: takes(0, 0, "partitions takes only flags, such as --group GROUP"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			query.Observe = flags.observe
			withCheckpoint := cmd.Flags().Changed("checkpoint")
			if withCheckpoint && len(query.Groups) != 1 {
				return errors.New("a checkpoint is one job's, so name that job's group with one --group")
			}
			if cmd.Flags().Changed("flink") && len(query.Groups) != 1 {
				return errors.New("--flink asks one job, so name that job's group with one --group")
			}
			examine := func(ctx context.Context, cluster *kafkax.Cluster) (*render.Document, error) {
				if withCheckpoint {
					return examineWithCheckpoint(ctx, cmd, cluster, query, checkpointPath)
				}
				return examinePartitions(ctx, cmd, cluster, query)
			}
			return flags.run(cmd, flink.before(examine, func(ctx context.Context, target *flinkTarget) (gaps []inspect.Gap, err error) {
				query.Reading, gaps, err = target.reading(ctx, cmd, job.Query{})
				return gaps, err
			}))
		},
	}
	namesVar(cmd.Flags(), &query.Groups, "group", "look only at this `GROUP`")
	namesVar(cmd.Flags(), &query.Topics, "topic", "look only at this `TOPIC`, which each named group should be reading")
	registerPatience(cmd.Flags(), &query)
	durationVar(cmd.Flags(), &query.MaxAge, "max-age", 0, "age at which an open transaction counts as blocking"+defaultMaxAge)
	nameVar(cmd.Flags(), &checkpointPath, "checkpoint", "`PATH` of the job's latest checkpoint, which proves whether it knows a partition")
	flink.register(cmd.Flags(), "to ask the group's job which partitions it reads")
	flags.register(cmd)
	return cmd
}

func examineWithCheckpoint(ctx context.Context, cmd *cobra.Command, cluster *kafkax.Cluster, query partitions.Query, path string) (*render.Document, error) {
	state, err := readCheckpoint(ctx, cmd, path)
	if err != nil {
		return nil, err
	}
	unread := state.Gaps(checkpoint.Offsets)
	if len(state.Offsets) == 0 && len(unread) == 0 {
		return nil, fmt.Errorf("%s holds no KafkaSource, so it is not of a job that reads these partitions", state.Path)
	}
	query.Splits, query.AllSplits = map[inspect.Partition]bool{}, len(unread) == 0 && state.Newer == ""
	for _, offset := range state.Offsets {
		query.Splits[offset.Partition] = true
	}
	doc, err := examinePartitions(ctx, cmd, cluster, query)
	if err == nil {
		doc.Gaps = append(doc.Gaps, unread...)
	}
	return doc, err
}

func examinePartitions(ctx context.Context, cmd *cobra.Command, cluster *kafkax.Cluster, query partitions.Query) (*render.Document, error) {
	status := render.NewStatus(cmd.ErrOrStderr())
	defer status.Clear()
	snapshot, gaps, err := cluster.Positions(ctx, query, func() {
		status.Show(forUpTo("Waiting for the next commit", query.Observe))
	})
	if err != nil {
		return nil, err
	}
	doc := &render.Document{
		Report:     inspect.Report{Findings: partitions.Checks.Run(partitions.Assess(snapshot)), Gaps: gaps},
		Partitions: snapshot.Rows(),
	}
	if len(doc.Partitions) == 0 && len(gaps) == 0 {
		doc.Conclusion = "No group has committed an offset here."
	}
	return doc, nil
}

// registerPatience adds the flags that say how long a group may take.
func registerPatience(flags *pflag.FlagSet, query *partitions.Query) {
	durationVar(flags, &query.MaxLag, "max-lag", 5*time.Minute, "how long a record may wait for its reader")
	durationVar(flags, &query.DiscoveryInterval, "discovery-interval", 5*time.Minute, "how long a new partition may wait for its reader")
}
