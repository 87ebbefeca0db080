package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"example.com/fkinspect/cmd/internal/demo"
	"example.com/fkinspect/cmd/internal/flagfile"
)

func newDemoCommand() *cobra.Command {
	var output outputFlag
	var serve bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Inspect an embedded cluster with staged faults",
		Long: `Start an embedded Kafka cluster and JobManager with staged faults, run 'check'
on them over loopback, and print the report. It needs no Kafka, and exits 0.`,
		Example: `  fkinspect demo
  fkinspect demo --serve`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			staged, err := demo.Start(cmd.Context())
			if err != nil {
				return err
			}
			defer staged.Close()

			if err := checkDemo(cmd, staged, output); !errors.Is(err, exitFindings) {
				return err
			}

			if !serve {
				cmd.PrintErrln("\nThat cluster is gone. To try commands on it, run: fkinspect demo --serve")
				return nil
			}
			cmd.PrintErrf("\nThe cluster listens on %s until you press Ctrl-C. Try:\n\n", staged.Addr)
			for _, args := range staged.Tries {
				cmd.PrintErrln("  " + commandOn([]string{"-b", staged.Addr}, args))
			}
			<-cmd.Context().Done()
			return nil
		},
	}
	cmd.Flags().BoolVar(&serve, "serve", false, "keep the cluster listening, and print commands to try")
	output.register(cmd.Flags())
	return cmd
}

func checkDemo(cmd *cobra.Command, staged *demo.Cluster, output outputFlag) error {
	description, err := staged.StageIncident(cmd.Context())
	if err != nil {
		return err
	}
	config, err := flagfile.Parse("fkinspect.yaml", []byte(description))
	if err != nil {
		return err
	}
	var check checkRun
	var defaults cobra.Command
	check.register(&defaults)
	if err := check.configure(&defaults, config); err != nil {
		return err
	}
	// In place of the environment's, so that no setting for a real cluster reaches the demo.
	check.used, check.outputFlag = &endpoint{bootstrap: staged.Addr}, output
	return check.once(cmd)
}
