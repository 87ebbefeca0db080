package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/mirror"
	"example.com/fkinspect/internal/wait"
	"example.com/fkinspect/kafkax"
)

// drainPause is the least time between two looks of --wait.
const drainPause = 500 * time.Millisecond

var errNoPrimary = errors.New("name the primary with --bootstrap-server, even if it is down")

// A mirrorRun compares the cluster of the usual flags, the primary, with a standby.
type mirrorRun struct {
	clusterFlags
	standby standbyFlags
}

func newMirrorCommand() *cobra.Command {
	var run mirrorRun
	var checkpointPath string
	var drainFor time.Duration
	cmd := &cobra.Command{
		Use:   "mirror",
		Short: "Check a standby cluster, and find where a job must start on it",
		Long: `Compare a standby with its primary record by record: what has not reached it,
whether it is safe to switch, and, with --group or --checkpoint, from which
offsets a Flink job must start there. If the primary is down, report what the
standby alone can tell. MirrorMaker's aliases and topics are discovered.`,
		Example: `  fkinspect mirror -b primary:9092 --target standby:9092
  fkinspect mirror -b primary:9092 --target standby:9092 --checkpoint s3://flink/checkpoints/JOB_ID
  fkinspect mirror -b primary:9092 --target standby:9092 --group billing --wait 10m`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := run.standby.settle(cmd.Flags()); err != nil {
				return err
			}
			query := &run.standby.query
			query.Observe, query.Drain = run.observe, cmd.Flags().Changed("wait")
			if cmd.Flags().Changed("checkpoint") {
				if query.Checkpoint, err = run.readCheckpoint(cmd, checkpointPath); err != nil {
					return err
				}
			}
			doc, err := run.until(cmd, time.Now().Add(drainFor))
			if cmd.Context().Err() != nil {
				return errInterrupted
			} else if err != nil {
				return err
			}
			doc.Conclusion = doc.Failover.Verdict
			return run.report(cmd, doc, run.args())
		},
	}
	flags := cmd.Flags()
	run.standby.register(flags)
	flags.StringVar(&checkpointPath, "checkpoint", "", "translate the offsets in the checkpoint, savepoint or job's directory at this `PATH`")
	durationVar(flags, &drainFor, "wait", 0, "wait this long for the lag to reach zero, and fail if it does not")
	run.register(cmd)
	return cmd
}

// until looks at both clusters, and again until the lag is zero or the time is up.
func (r *mirrorRun) until(cmd *cobra.Command, end time.Time) (*render.Document, error) {
	status := render.NewStatus(cmd.ErrOrStderr())
	defer status.Clear()
	var most int64
	for {
		began := time.Now()
		snapshot, gaps, err := r.collect(cmd, status)
		if err != nil {
			return nil, err
		}
		total, _ := snapshot.Total()
		if total.Records == 0 && total.Exactness == inspect.Exact || snapshot.PrimaryDown || !began.Before(end) {
			return r.standby.judge(snapshot, gaps, r.policy()), nil
		}
		most = max(most, total.Records)
		status.ShowBar(most-total.Records, most, "waiting record")
		if !wait.Sleep(cmd.Context(), min(max(drainPause, time.Since(began)), time.Until(end))) {
			return nil, cmd.Context().Err()
		}
	}
}

// collect takes one snapshot. A primary that cannot be reached is a gap, and no error.
func (r *mirrorRun) collect(cmd *cobra.Command, status *render.Status) (*mirror.Snapshot, []inspect.Gap, error) {
	ctx, cancel, err := r.limit(cmd)
	if err != nil {
		return nil, nil, err
	}
	defer cancel()

	standby, err := r.standby.connect(ctx, r.timeout, r.logger(cmd.ErrOrStderr()))
	if err != nil {
		return nil, nil, err
	}
	defer standby.Close()

	// A short --timeout must leave time for the standby.
	contact, stop := context.WithTimeout(ctx, r.timeout/2)
	defer stop()
	var gaps []inspect.Gap
	primary, err := r.connect(contact, r.timeout, cmd.ErrOrStderr())
	switch {
	case isOutage(err):
		gaps = append(gaps, kafkax.ClusterGap("primary", err))
	case errors.Is(err, errNoCluster):
		return nil, nil, errNoPrimary
	case err != nil:
		return nil, nil, err
	default:
		defer primary.Close()
	}

	snapshot, more, err := standby.Mirror(ctx, primary, r.standby.query, func() {
		status.Show(forUpTo("Watching whether the mirror moves", r.observe))
	})
	return snapshot, append(gaps, more...), err
}
