package cli

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/fkinspect/inspect/mirror"
)

func newMirrorCommand() *cobra.Command {
	var run mirrorRun
	var checkpointPath, policy string
	var wait time.Duration
	cmd := &cobra.Command{
		Use:   "mirror",
		Short: "Check a standby cluster, and find where a job must start on it",
		Long: `Compare a standby with its primary record by record: what has not reached it,
whether it is safe to switch, and, with --group or --checkpoint, from which
offsets a Flink job must start there. If the primary is down, report what the
standby alone can tell. MirrorMaker's aliases and topics are discovered.`,
		Example: `  fkinspect mirror -b primary:9092 --target standby:9092
  fkinspect mirror -b primary:9092 --target standby:9092 --checkpoint chk-812
  fkinspect mirror -b primary:9092 --target standby:9092 --group billing --wait 10m`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			query := &run.query
			query.Observe, query.Policy = run.observe, mirror.Policy(policy)
			query.Strict, query.Drain = cmd.Flags().Changed("max-lag"), cmd.Flags().Changed("wait")
			if strings.TrimSpace(run.target.bootstrap+run.target.file+strings.Join(run.target.overrides, "")) == "" {
				return errNoStandby
			}
			if cmd.Flags().Changed("checkpoint") {
				if query.Checkpoint, err = run.readCheckpoint(cmd, checkpointPath); err != nil {
					return err
				}
			}
			doc, err := run.until(cmd, time.Now().Add(wait))
			if cmd.Context().Err() != nil {
				return errors.New("interrupted")
			} else if err != nil {
				return err
			}
			return run.report(cmd, doc, run.args())
		},
	}
	flags, query := cmd.Flags(), &run.query
	// Nothing of the primary's settings applies to the standby: its credentials must not be sent there.
	flags.StringVar(&run.target.bootstrap, "target", "", "the standby's brokers as `HOST:PORT`, comma-separated")
	flags.StringVar(&run.target.file, "target-command-config", "", "Java client properties `FILE` for the standby")
	flags.StringArrayVar(&run.target.overrides, "target-command-property", nil, "client property for the standby as `KEY=VALUE` (repeatable)")
	namesVar(flags, &query.Topics, "topic", "check only this `TOPIC`, by its name on the primary")
	namesVar(flags, &query.Groups, "group", "translate and check the offsets of this `GROUP`")
	flags.StringVar(&checkpointPath, "checkpoint", "", "translate the offsets in the checkpoint or savepoint at this `PATH`")
	durationVar(flags, &query.MaxLag, "max-lag", mirror.DefaultMaxLag, "how long a committed record may wait to be copied")
	durationVar(flags, &wait, "wait", 0, "wait this long for the lag to reach zero, and fail if it does not")
	flags.StringVar(&query.Alias, "source-alias", "", "the primary's `ALIAS` in MirrorMaker (default: discovered)")
	choiceVar(flags, &policy, "replication-policy", "", []string{string(mirror.AnyPolicy), string(mirror.Prefixed), string(mirror.Identity)},
		"the `POLICY` by which copies are named")
	flags.StringVar(&query.Separator, "separator", "", "the `TEXT` between alias and topic (default: discovered)")
	flags.StringVar(&query.OffsetsTopic, "offsets-topic", "", "Connect's offsets `TOPIC` on the standby (default: discovered)")
	flags.StringVar(&query.StatusTopic, "status-topic", "", "Connect's status `TOPIC` on the standby (default: discovered)")
	run.register(cmd)
	return cmd
}
