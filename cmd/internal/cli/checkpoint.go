package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/flinkx"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/kafkax"
)

func newCheckpointCommand() *cobra.Command {
	var flags clusterFlags
	cmd := &cobra.Command{
		Use:   "checkpoint PATH",
		Short: "Show a checkpoint's Kafka state, and check it before a restore",
		Long: `Show the transactional id prefixes, promised transactions and source offsets in
a Flink checkpoint or savepoint. Given a cluster, check that it can still honour
them.

PATH is a _metadata file, its directory, or a job's directory, which stands for
its newest complete checkpoint. It is a local path, a file:, s3:, s3a: or s3p:
URI, or - for standard input.`,
		Example: `  fkinspect checkpoint s3://flink/checkpoints/JOB_ID
  fkinspect checkpoint ./savepoint-5c1f0e-3fa85f645717 -b broker:9092`,
		Args:              takes(1, 1, "name one checkpoint, savepoint or job's directory"),
		ValidArgsFunction: completeFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			held, err := flags.readCheckpoint(cmd, args[0])
			if err != nil {
				return err
			}
			unreadable := held.Gaps(checkpoint.Transactions, checkpoint.Offsets)
			err = flags.run(cmd, func(ctx context.Context, cluster *kafkax.Cluster) (*render.Document, error) {
				s, gaps, err := cluster.Checkpoint(ctx, held, flags.observe)
				if err != nil {
					return nil, err
				}
				gaps = append(append(unreadable, gaps...), s.Erasures()...)
				return &render.Document{Report: inspect.Report{Findings: checkpoint.Checks.Run(s), Gaps: gaps}, Checkpoint: s.Judged()}, nil
			})
			// A flag that is set but empty is a pipeline's mistake, and must not skip the checks.
			if errors.Is(err, errNoCluster) && !cmd.Flags().Changed("bootstrap-server") {
				doc := &render.Document{Report: inspect.Report{Gaps: unreadable}, Checkpoint: held, Conclusion: summarise(held)}
				return flags.report(cmd, doc, nil)
			}
			return err
		},
	}
	flags.register(cmd)
	return cmd
}

func summarise(c *checkpoint.Checkpoint) string {
	holds := fmt.Sprintf("%s and %s", inspect.Count(len(c.Transactions), "promised transaction"), inspect.Count(len(c.Offsets), "source offset"))
	if len(c.Unreadable) > 0 {
		return "Incomplete: " + holds + " could be read, and there may be more."
	}
	return holds + ". Add -b to check them against a cluster."
}

// readCheckpoint reads the checkpoint at a path, or from standard input for "-".
func readCheckpoint(ctx context.Context, cmd *cobra.Command, path string) (*checkpoint.Checkpoint, error) {
	switch strings.TrimSpace(path) {
	case "":
		return nil, errors.New("the checkpoint's path is empty")
	case "-":
		held, err := flinkx.DecodeCheckpoint(cmd.InOrStdin())
		if err != nil {
			return nil, fmt.Errorf("cannot read standard input: %w", err)
		}
		return held, nil
	}
	return flinkx.ReadCheckpoint(ctx, path)
}

// readCheckpoint reads a checkpoint before the cluster, within a time limit of its own.
func (f *clusterFlags) readCheckpoint(cmd *cobra.Command, path string) (*checkpoint.Checkpoint, error) {
	ctx, cancel := context.WithTimeout(cmd.Context(), f.timeout)
	defer cancel()
	return readCheckpoint(ctx, cmd, path)
}
