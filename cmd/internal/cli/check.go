package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/fkinspect/cmd/internal/flagfile"
	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect/chain"
	"example.com/fkinspect/inspect/partitions"
	"example.com/fkinspect/inspect/txn"
)

func newCheckCommand() *cobra.Command {
	var check checkRun
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Run every check that applies, and trace symptoms to their cause",
		Long: `Check every transaction and consumer group of a cluster. With --config, check
the Flink jobs and the mirror that the file describes too. Problems that cause
each other are shown as one chain, root cause first. Nothing is written.`,
		Example: `  fkinspect check -b broker:9092
  fkinspect check --config fkinspect.yaml -o html > incident.html`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := check.load(cmd); err != nil {
				return err
			}
			return check.once(cmd)
		},
	}
	check.register(cmd)
	check.outputFlag.register(cmd.Flags())
	return cmd
}

// A checkRun is all the checks together, once or round after round.
type checkRun struct {
	clusterFlags
	flags        *pflag.FlagSet
	configFile   string
	transactions txn.Query
	groups       partitions.Query
	jobs         []*jobConfig
	standby      *standbyFlags // nil without a mirror

	// flinkObserve is --observe for Flink, whose metrics move more slowly than Kafka.
	flinkObserve time.Duration
	// lingering is what earlier rounds found, by the part of the check that found it.
	lingering map[string]*lingering
}

func (c *checkRun) register(cmd *cobra.Command) {
	c.lingering = map[string]*lingering{}
	flags := cmd.Flags()
	c.flags = flags
	nameVar(flags, &c.configFile, "config", "YAML `FILE` that describes the jobs, the mirror and what to ignore")
	registerMaxAge(flags, &c.transactions)
	registerPatience(flags, &c.groups)
	c.connectionFlags.register(cmd)
	c.registerPolicy(flags)
	c.timeFlags.register(flags, kafkaObserve, kafkaTimeout)
}

// load reads the file, and settles how long a round may take.
func (c *checkRun) load(cmd *cobra.Command) (err error) {
	if c.configFile != "" {
		file, err := flagfile.Read(c.configFile)
		if err != nil {
			return err
		}
		if err := c.configure(cmd, file); err != nil {
			return err
		}
	}
	c.timeout, err = c.length(cmd)
	return err
}

// once runs one round, and reports.
func (c *checkRun) once(cmd *cobra.Command) error {
	doc, err := c.round(cmd.Context(), cmd.ErrOrStderr(), render.NewStatus(cmd.ErrOrStderr()))
	if cmd.Context().Err() != nil {
		return errInterrupted
	}
	if err == nil {
		err = c.write(cmd, doc)
	}
	if err != nil {
		return err
	}
	return exitFor[doc.Status]
}

const askTheStandby = "'fkinspect mirror' tells from the standby alone how far the copy got, and where a job must start."

// A settingsError is a failure to connect that no later round will cure.
type settingsError struct{ error }

// round connects and examines. A broker that was once silent is not asked again
// on one connection, so each round makes its own.
func (c *checkRun) round(ctx context.Context, stderr io.Writer, status *render.Status) (*render.Document, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	cluster, err := c.connect(ctx, c.timeout, stderr)
	if isOutage(err) {
		if c.used.reload(); c.standby != nil {
			err = fmt.Errorf("%w\n%s", err, askTheStandby)
		}
		return nil, err
	} else if err != nil {
		return nil, settingsError{err}
	}
	defer cluster.Close()
	return c.examine(ctx, cluster, stderr, status)
}

// finish applies the policy, adds the advice and links the findings.
func (c *checkRun) finish(doc *render.Document, jobs []chain.Job) error {
	doc.Report = c.policy().Report(doc.Findings, doc.Gaps)
	doc.Findings, doc.Chains = chain.Find(doc.Findings, jobs)
	for i := range doc.Findings {
		placeFlags(&doc.Findings[i], c.flags)
	}
	return advise(doc.Findings, c.args())
}
