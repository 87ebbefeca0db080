package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/kafkax"
)

func newTxnCommand() *cobra.Command {
	var flags clusterFlags
	var query txn.Query
	var deploy deployFlags
	var checkpointPath string
	var flink flinkFlags
	cmd := &cobra.Command{
		Use:   "txn",
		Short: "Find blocking transactions, or check a prefix before a deploy",
		Long: `Scan the cluster, __consumer_offsets included, and give each open transaction a
verdict: healthy, zombie, overdue, stuck, hanging or unverified.

With --prefix, say instead whether a Flink job with that transactional id prefix
may be deployed. Add --upgrade if it replaces the job that uses the prefix now.

Nothing is written.`,
		Example: `  fkinspect txn -b broker:9092
  fkinspect txn -b broker:9092 --topic orders --max-age 2m
  fkinspect txn -b broker:9092 --prefix orders-prod --topic orders --upgrade
  fkinspect txn -b broker:9092 --ids`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			query.Observe = flags.observe
			if query.Deploy, err = deploy.of(cmd, query.Prefixes); err != nil {
				return err
			}
			var held *checkpoint.Checkpoint
			if checkpointPath != "" {
				if held, err = flags.readCheckpoint(cmd, checkpointPath); err != nil {
					return err
				}
			}
			examine := func(ctx context.Context, cluster *kafkax.Cluster) (*render.Document, error) {
				assessment, gaps, err := assessTransactions(ctx, cmd, cluster, query)
				if err != nil {
					return nil, err
				}
				doc := transactionsDocument(assessment, gaps)
				if held != nil {
					held.Mark(doc.Transactions, doc.Findings)
					doc.Gaps = append(doc.Gaps, held.Gaps(checkpoint.Transactions)...)
				}
				if query.Deploy != nil {
					doc.Conclusion = assessment.Conclusion(flags.policy().Report(doc.Findings, doc.Gaps))
				}
				return doc, nil
			}
			return flags.run(cmd, flink.before(examine, func(ctx context.Context, target *flinkTarget) (gaps []inspect.Gap, err error) {
				query.Flink, gaps, err = target.askOwners(ctx, claim{held: held})
				return gaps, err
			}))
		},
	}
	namesVar(cmd.Flags(), &query.Topics, "topic", "look at the transactions on this `TOPIC`")
	namesVar(cmd.Flags(), &query.Prefixes, "prefix", "say whether a job with this transactional id `PREFIX` may be deployed")
	cmd.Flags().BoolVar(&query.AllPrefixes, "ids", false, "list every prefix, with the ids that it holds and how fast they grow")
	registerMaxAge(cmd.Flags(), &query)
	nameVar(cmd.Flags(), &checkpointPath, "checkpoint", "mark each transaction as owed or not by the checkpoint at this `PATH`")
	deploy.register(cmd)
	flink.register(cmd.Flags(), "to ask whether the jobs behind the transactions are running")
	flink.registerPrefixes(cmd.Flags())
	flags.register(cmd)
	return cmd
}

const defaultMaxAge = " (default: three checkpoint intervals, and at least 5m)"

func registerMaxAge(flags *pflag.FlagSet, query *txn.Query) {
	durationVar(flags, &query.MaxAge, "max-age", 0,
		"age at which an open transaction fails the run"+defaultMaxAge)
}

// deployFlags describe the job that --prefix asks about.
type deployFlags struct {
	txn.Deploy
	naming string
}

func (f *deployFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.Upgrade, "upgrade", false, "the job replaces the one that uses the prefix now")
	choiceVar(flags, &f.naming, "naming", "", []string{"auto", string(txn.Incrementing), string(txn.Pooling)},
		"the job's transaction naming `STRATEGY`, if not as its ids show")
	durationVar(flags, &f.Timeout, "transaction-timeout", 0, "the job's transaction.timeout.ms (default: as its ids show)")
	durationVar(flags, &f.Interval, "checkpoint-interval", 0, "the job's checkpoint interval (default: as its ids show)")
}

// of returns the deploy under these prefixes, or nil if there are none.
func (f *deployFlags) of(cmd *cobra.Command, prefixes []string) (*txn.Deploy, error) {
	if len(prefixes) == 0 {
		for _, name := range []string{"upgrade", "naming", "transaction-timeout", "checkpoint-interval"} {
			if cmd.Flags().Changed(name) {
				return nil, fmt.Errorf("--%s describes a job to deploy, so it needs --prefix", name)
			}
		}
		return nil, nil
	}
	if f.naming != "auto" {
		f.Naming = txn.Naming(f.naming)
	}
	return &f.Deploy, nil
}

// assessTransactions scans the cluster, and says so on a terminal if it has to wait.
func assessTransactions(ctx context.Context, cmd *cobra.Command, cluster *kafkax.Cluster, query txn.Query) (*txn.Assessment, []inspect.Gap, error) {
	status := render.NewStatus(cmd.ErrOrStderr())
	defer status.Clear()
	snapshot, gaps, err := cluster.Transactions(ctx, query, func() {
		status.Show(forUpTo("Watching for signs of life", query.Observe))
	})
	if err != nil {
		return nil, nil, err
	}
	return txn.Assess(snapshot), gaps, nil
}

func transactionsDocument(assessment *txn.Assessment, gaps []inspect.Gap) *render.Document {
	findings := txn.Checks.Run(assessment)
	return &render.Document{
		Report:       inspect.Report{Findings: findings, Gaps: append(gaps, assessment.UnplacedGaps(findings)...)},
		Transactions: assessment.Rows(),
		Prefixes:     assessment.PrefixRows(),
	}
}
