package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/kafkax"
)

// clusterFlags are the flags of every command that judges a cluster.
type clusterFlags struct {
	connectionFlags
	reportFlags
	observe, timeout time.Duration
}

func (f *clusterFlags) register(cmd *cobra.Command) {
	f.connectionFlags.register(cmd)
	f.reportFlags.register(cmd.Flags())
	durationVar(cmd.Flags(), &f.observe, "observe", 5*time.Second,
		"longest wait for a second sample, taken only when a verdict needs one; 0 never waits")
	durationVar(cmd.Flags(), &f.timeout, "timeout", 30*time.Second,
		"time for the whole run; what is unread by then is reported as a gap")
}

// An examination collects snapshots from a cluster and judges them. It returns
// findings and gaps as they came: the policy and the advice are applied later.
type examination func(context.Context, *kafkax.Cluster) (*render.Document, error)

// run connects, examines the cluster within the time limit, and reports.
func (f *clusterFlags) run(cmd *cobra.Command, examine examination) error {
	doc, err := f.examine(cmd, examine)
	if err != nil {
		return err
	}
	return f.report(cmd, doc, f.args())
}

func (f *clusterFlags) examine(cmd *cobra.Command, examine examination) (*render.Document, error) {
	if f.timeout == 0 {
		return nil, errors.New("--timeout must be longer than 0")
	}
	limit := f.timeout
	if !cmd.Flags().Changed("timeout") && cmd.Flags().Changed("observe") {
		limit += f.observe // asking to watch for a minute is asking for a longer run
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), limit)
	defer cancel()

	cluster, err := f.connect(ctx, f.timeout, cmd.ErrOrStderr())
	var doc *render.Document
	if err == nil {
		defer cluster.Close()
		doc, err = examine(ctx, cluster)
	}
	if cmd.Context().Err() != nil {
		return nil, errors.New("interrupted")
	}
	return doc, err
}
