package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/plan"
	"example.com/fkinspect/kafkax"
)

func newAbortCommand() *cobra.Command {
	var request plan.AbortRequest
	w := write{writeFlags: &writeFlags{}, request: &request}
	cmd := &cobra.Command{
		Use:   "abort (--id ID | --prefix PREFIX | --topic TOPIC --partition NUMBER)",
		Short: "End a stuck transaction, if that loses no data",
		Long: `Abort one transaction, those under a Flink prefix, or the hangs on a partition.

A transaction that a completed Flink checkpoint has promised looks the same to
Kafka as one that is safe to discard, and aborting it loses its records. So a
Flink transaction is aborted only if its job is silent and --checkpoint shows
that it is not promised.

The plan is shown and confirmed, checked again, recorded in the audit log, sent
once and verified. Exit codes: 0 done, 1 refused, 3 outcome unknown.`,
		Example: `  fkinspect abort -b broker:9092 --topic orders --partition 3
  fkinspect abort -b broker:9092 --prefix orders-prod --checkpoint s3://flink/checkpoints/JOB_ID --dry-run`,
		Args: takes(0, 0, "abort takes only flags, such as --id ID or --prefix PREFIX"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			given := cmd.Flags().Changed
			targets := 0
			for _, name := range []string{"id", "prefix", "topic"} {
				if given(name) {
					targets++
				}
			}
			if targets != 1 || given("topic") != given("partition") {
				return errors.New("name one target: --id ID, --prefix PREFIX, or --topic TOPIC with --partition NUMBER")
			}
			w.cmd = cmd
			return w.run()
		},
	}
	w.prepare = func(ctx context.Context, cluster *kafkax.Cluster) error {
		return requirePartition(ctx, cluster, request.Partition)
	}

	flags := cmd.Flags()
	nameVar(flags, &request.ID, "id", "abort the open transaction of this transactional `ID`")
	nameVar(flags, &request.Prefix, "prefix", "abort all the open transactions under this Flink `PREFIX`, or none")
	nameVar(flags, &request.Partition.Topic, "topic", "with --partition, abort what hangs on this `TOPIC`")
	flags.Func("partition", "the `NUMBER` of the partition", func(text string) error {
		number, err := strconv.ParseUint(text, 10, 31) // pflag would read 010 as 8
		if request.Partition.Number = int32(number); err != nil {
			return errors.New("write a partition's number, such as 0")
		}
		return nil
	})
	durationVar(flags, &w.maxAge, "max-age", 0, "how long the writer must have been silent"+defaultMaxAge)
	flags.BoolVar(&request.AcceptDataLoss, "accept-data-loss", false, "abort even if records may be lost or the writer may be running")
	w.register(cmd)
	return cmd
}

// requirePartition fails if the topic exists and lacks the partition. The scan reports on the topic itself.
func requirePartition(ctx context.Context, cluster *kafkax.Cluster, p inspect.Partition) error {
	if p.Topic == "" {
		return nil
	}
	layout, err := cluster.Layout(ctx, []string{p.Topic})
	if err != nil {
		return err
	}
	if count := len(layout.Topics[p.Topic].Leaders); count > 0 && int(p.Number) >= count {
		return fmt.Errorf("there is no partition %d: %s has %s, numbered from 0", p.Number, p.Topic, inspect.Count(count, "partition"))
	}
	return nil
}
