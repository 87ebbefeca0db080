package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/kafkax"
)

// clusterFlags are the flags of every command that judges a cluster.
type clusterFlags struct {
	connectionFlags
	reportFlags
	timeFlags
}

func (f *clusterFlags) register(cmd *cobra.Command) {
	f.connectionFlags.register(cmd)
	f.reportFlags.register(cmd.Flags())
	f.timeFlags.register(cmd.Flags(), kafkaObserve, kafkaTimeout)
}

// The defaults of the commands that read Kafka.
const kafkaObserve, kafkaTimeout = 5 * time.Second, 30 * time.Second

// timeFlags say how long a run may wait.
type timeFlags struct {
	observe, timeout time.Duration
}

func (f *timeFlags) register(flags *pflag.FlagSet, observe, timeout time.Duration) {
	durationVar(flags, &f.observe, "observe", observe,
		"longest wait for a second sample, taken only when a verdict needs one; 0 never waits")
	durationVar(flags, &f.timeout, "timeout", timeout,
		"time for the whole run; what is unread by then is reported as a gap")
}

// length returns how long the run may take.
func (f *timeFlags) length(cmd *cobra.Command) (time.Duration, error) {
	if f.timeout == 0 {
		return 0, errors.New("--timeout must be longer than 0")
	}
	if !cmd.Flags().Changed("timeout") && cmd.Flags().Changed("observe") {
		return f.timeout + f.observe, nil // asking to watch for a minute is asking for a longer run
	}
	return f.timeout, nil
}

// limit returns the context that ends when the run's time is up.
func (f *timeFlags) limit(cmd *cobra.Command) (context.Context, context.CancelFunc, error) {
	length, err := f.length(cmd)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), length)
	return ctx, cancel, nil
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
	ctx, cancel, err := f.limit(cmd)
	if err != nil {
		return nil, err
	}
	defer cancel()

	cluster, err := f.connect(ctx, f.timeout, cmd.ErrOrStderr())
	var doc *render.Document
	if err == nil {
		defer cluster.Close()
		doc, err = examine(ctx, cluster)
	}
	if cmd.Context().Err() != nil {
		return nil, errInterrupted
	}
	if doc != nil {
		doc.Cluster = f.address()
	}
	return doc, err
}

// forUpTo words a wait for the status line.
func forUpTo(doing string, d time.Duration) string {
	return doing + ", for up to " + inspect.Span(d) + "..."
}
