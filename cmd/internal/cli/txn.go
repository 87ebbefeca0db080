package cli

import (
	"context"

	"github.com/spf13/cobra"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/kafkax"
)

func newTxnCommand() *cobra.Command {
	var flags clusterFlags
	var query txn.Query
	cmd := &cobra.Command{
		Use:   "txn",
		Short: "Find the open transactions that block consumers",
		Long: `Scan the cluster, __consumer_offsets included, and give each open transaction a
verdict: healthy, zombie, overdue, stuck, hanging or unverified. Nothing is
written.`,
		Example: `  fkinspect txn -b broker:9092
  fkinspect txn -b broker:9092 --topic orders --max-age 2m`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			query.Observe = flags.observe
			return flags.run(cmd, func(ctx context.Context, cluster *kafkax.Cluster) (*render.Document, error) {
				return examineTransactions(ctx, cmd, cluster, query)
			})
		},
	}
	namesVar(cmd.Flags(), &query.Topics, "topic", "look only at transactions on this `TOPIC`")
	durationVar(cmd.Flags(), &query.MaxAge, "max-age", 0,
		"age at which an open transaction fails the run (default: three checkpoint intervals, and at least 5m)")
	flags.register(cmd)
	return cmd
}

func examineTransactions(ctx context.Context, cmd *cobra.Command, cluster *kafkax.Cluster, query txn.Query) (*render.Document, error) {
	status := render.NewStatus(cmd.ErrOrStderr())
	defer status.Clear()
	snapshot, gaps, err := cluster.Transactions(ctx, query, func() {
		status.Show("Watching for signs of life, for up to " + inspect.Span(query.Observe) + "...")
	})
	if err != nil {
		return nil, err
	}
	assessment := txn.Assess(snapshot)
	return &render.Document{
		Report:       inspect.Report{Findings: txn.Checks.Run(assessment), Gaps: gaps},
		Transactions: assessment.Rows(),
	}, nil
}
