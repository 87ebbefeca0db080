package cli

import (
	"context"

	"github.com/spf13/cobra"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/kafkax"
)

func newTxnCommand() *cobra.Command {
	var flags clusterFlags
	cmd := &cobra.Command{
		Use:   "txn",
		Short: "Find the open transactions that block consumers",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return flags.run(cmd, func(ctx context.Context, cluster *kafkax.Cluster) (*render.Document, error) {
				_, err := cluster.Layout(ctx, nil)
				return &render.Document{}, err
			})
		},
	}
	flags.register(cmd)
	return cmd
}
