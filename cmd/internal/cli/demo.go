package cli

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"example.com/fkinspect/cmd/internal/demo"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/kafkax"
)

func newDemoCommand() *cobra.Command {
	flags := reportFlags{failOn: "warning"}
	var serve bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Inspect an embedded cluster with staged faults",
		Long: `Start an embedded Kafka cluster with a healthy job and staged faults, inspect it
over a loopback port, and print the report. It needs no Kafka, and exits 0.`,
		Example: `  fkinspect demo
  fkinspect demo --serve`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			staged, err := demo.Start(cmd.Context())
			if err != nil {
				return err
			}
			defer staged.Close()

			// Built by hand, so that no setting for a real cluster reaches the demo.
			cluster, err := kafkax.Connect(cmd.Context(), kafkax.Config{Seeds: []string{staged.Addr}, Patience: time.Minute})
			if err != nil {
				return err
			}
			defer cluster.Close()
			assessment, gaps, err := assessTransactions(cmd.Context(), cmd, cluster, txn.Query{Observe: time.Second})
			if err != nil {
				return err
			}
			address := []string{"-b", staged.Addr}
			if err := flags.report(cmd, transactionsDocument(assessment, gaps), address); !errors.Is(err, exitFindings) {
				return err
			}

			if !serve {
				cmd.PrintErrln("\nThat cluster is gone. To try commands on it, run: fkinspect demo --serve")
				return nil
			}
			cmd.PrintErrf("\nThe cluster listens on %s until you press Ctrl-C. Try:\n\n", staged.Addr)
			for _, args := range staged.Tries {
				cmd.PrintErrln("  " + commandOn(address, args))
			}
			<-cmd.Context().Done()
			return nil
		},
	}
	cmd.Flags().BoolVar(&serve, "serve", false, "keep the cluster listening, and print commands to try")
	flags.outputFlag.register(cmd.Flags())
	return cmd
}
