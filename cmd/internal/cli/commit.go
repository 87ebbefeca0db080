package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"example.com/fkinspect/flinkx"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/plan"
	"example.com/fkinspect/kafkax"
)

func newCommitCommand() *cobra.Command {
	w := write{writeFlags: &writeFlags{}, request: plan.CommitRequest{}}
	cmd := &cobra.Command{
		Use:   "commit --checkpoint PATH",
		Short: "Commit what a dead job's last checkpoint has promised",
		Long: `Commit the open transactions that a Flink checkpoint holds, as a restore would,
before the broker times them out. Use it when the job cannot be restored in
time. The job must afterwards be restored from this checkpoint.

It refuses on any sign that the job is running, or has a later checkpoint.

The plan is shown and confirmed, checked again, recorded in the audit log, sent
once and verified. Exit codes: 0 done, 1 refused, 3 outcome unknown.`,
		Example: `  fkinspect commit -b broker:9092 --checkpoint s3://flink/checkpoints/JOB_ID --dry-run`,
		Args:    takes(0, 0, "commit takes only flags, such as --checkpoint PATH"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if w.checkpoint == "" {
				return errors.New("name the job's checkpoint directory with --checkpoint")
			}
			w.cmd = cmd
			return w.run()
		},
	}
	w.prepare = w.prepareCommit
	w.register(cmd)
	return cmd
}

// prepareCommit reports the promises that are past saving, and keeps the watch
// for signs of life well short of the first timeout.
func (w *write) prepareCommit(ctx context.Context, cluster *kafkax.Cluster) error {
	sinks := *w.held
	sinks.Offsets = nil
	s, _, err := cluster.Checkpoint(ctx, &sinks, 0) // the scan meets the same gaps
	if err != nil {
		return err
	}
	w.doc.Findings = slices.DeleteFunc(checkpoint.Checks.Run(s), func(f inspect.Finding) bool { return f.Check == checkpoint.OwedCheck })
	w.erasures = s.Erasures()
	if left, owing := s.TimeLeft(); owing {
		w.observe = min(w.observe, left/4)
	} else {
		// A restored job has committed all that this checkpoint owed, and its own may owe more.
		flinkx.FindSuccessor(ctx, w.held)
	}
	return nil
}
