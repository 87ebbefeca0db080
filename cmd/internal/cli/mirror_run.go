package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/mirror"
	"example.com/fkinspect/kafkax"
)

// drainPause is the least time between two looks of --wait.
const drainPause = 500 * time.Millisecond

var errNoStandby = errors.New("name the standby with --target, or with bootstrap.servers in --target-command-config")

// A mirrorRun compares the cluster of the usual flags, the primary, with a standby.
type mirrorRun struct {
	clusterFlags
	target endpoint
	query  mirror.Query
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
			return r.judge(snapshot, gaps), nil
		}
		most = max(most, total.Records)
		status.ShowBar(most-total.Records, most, "waiting record")
		select {
		case <-cmd.Context().Done():
			return nil, cmd.Context().Err()
		case <-time.After(min(max(drainPause, time.Since(began)), time.Until(end))):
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

	standby, err := r.target.connect(ctx, r.timeout, r.logger(cmd.ErrOrStderr()))
	if errors.Is(err, errNoCluster) {
		return nil, nil, errNoStandby
	} else if err != nil {
		return nil, nil, fmt.Errorf("the standby: %w", err)
	}
	defer standby.Close()

	// A short --timeout must leave time for the standby.
	contact, stop := context.WithTimeout(ctx, r.timeout/2)
	defer stop()
	var gaps []inspect.Gap
	primary, err := r.connect(contact, r.timeout, cmd.ErrOrStderr())
	if failure, ok := errors.AsType[*kafkax.ConnectError](err); ok && failure.Step != kafkax.StepAddress {
		gaps = append(gaps, kafkax.PrimaryGap(err))
	} else if err != nil {
		return nil, nil, err
	} else {
		defer primary.Close()
	}

	snapshot, more, err := standby.Mirror(ctx, primary, r.query, func() {
		status.Show("Watching whether the mirror moves, for up to " + inspect.Span(r.observe) + "...")
	})
	return snapshot, append(gaps, more...), err
}

func (r *mirrorRun) judge(snapshot *mirror.Snapshot, gaps []inspect.Gap) *render.Document {
	findings := mirror.Checks.Run(snapshot)
	for _, f := range snapshot.StandbyFindings {
		// The next command is for the standby. On the primary, an abort could hit a namesake.
		if len(f.Next) > 0 {
			f.NextCommand = render.CommandLine(slices.Concat([]string{"fkinspect"}, f.Next, r.target.args("-b", "--command-config", "-X")))
		}
		f.Summary, f.Next = "On the standby: "+f.Summary, nil
		findings = append(findings, f)
	}
	if snapshot.Checkpoint != nil {
		gaps = append(gaps, snapshot.Checkpoint.Gaps(checkpoint.Offsets, checkpoint.Transactions)...)
	}
	report := r.policy().Report(findings, gaps)
	failover := snapshot.Failover(report)
	return &render.Document{
		Report: report, Mirror: snapshot.Rows(), StartOffsets: snapshot.StartOffsets(), Failover: failover, Conclusion: failover.Verdict,
	}
}
