package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/mirror"
	"example.com/fkinspect/kafkax"
)

var errNoStandby = errors.New("name the standby with --target, or with bootstrap.servers in --target-command-config")

// standbyFlags say how to reach a standby, and what to compare with it.
// Nothing of the primary's settings applies: its credentials must not be sent there.
type standbyFlags struct {
	target endpoint
	query  mirror.Query
}

func (f *standbyFlags) register(flags *pflag.FlagSet) {
	query := &f.query
	nameVar(flags, &f.target.bootstrap, "target", "the standby's brokers as `HOST:PORT`, comma-separated")
	nameVar(flags, &f.target.file, "target-command-config", "Java client properties `FILE` for the standby")
	flags.StringArrayVar(&f.target.overrides, "target-command-property", nil, "client property for the standby as `KEY=VALUE` (repeatable)")
	namesVar(flags, &query.Topics, "topic", "check only this `TOPIC`, by its name on the primary")
	namesVar(flags, &query.Groups, "group", "translate and check the offsets of this `GROUP`")
	durationVar(flags, &query.MaxLag, "max-lag", mirror.DefaultMaxLag, "how long a committed record may wait to be copied")
	nameVar(flags, &query.Alias, "source-alias", "the primary's `ALIAS` in MirrorMaker (default: discovered)")
	choiceVar(flags, (*string)(&query.Policy), "replication-policy", "",
		[]string{string(mirror.AnyPolicy), string(mirror.Prefixed), string(mirror.Identity)}, "the `POLICY` by which copies are named")
	nameVar(flags, &query.Separator, "separator", "the `TEXT` between alias and topic (default: discovered)")
	nameVar(flags, &query.OffsetsTopic, "offsets-topic", "Connect's offsets `TOPIC` on the standby (default: discovered)")
	nameVar(flags, &query.StatusTopic, "status-topic", "Connect's status `TOPIC` on the standby (default: discovered)")
}

// settle completes the query once the flags are set.
func (f *standbyFlags) settle(flags *pflag.FlagSet) error {
	f.query.Strict = flags.Changed("max-lag")
	if !slices.ContainsFunc([]string{"target", "target-command-config", "target-command-property"}, flags.Changed) {
		return errNoStandby
	}
	return nil
}

func (f *standbyFlags) connect(ctx context.Context, timeout time.Duration, log *slog.Logger) (*kafkax.Cluster, error) {
	standby, err := f.target.connect(ctx, timeout, log)
	if errors.Is(err, errNoCluster) {
		return nil, errNoStandby
	} else if err != nil {
		return nil, fmt.Errorf("the standby: %w", err)
	}
	return standby, nil
}

func (f *standbyFlags) judge(snapshot *mirror.Snapshot, gaps []inspect.Gap, policy inspect.Policy) *render.Document {
	findings := mirror.Checks.Run(snapshot)
	for _, found := range snapshot.StandbyFindings {
		if len(found.Next) > 0 {
			found.NextCommand = commandOn(f.args(), found.Next)
		}
		found.Summary, found.Subject.Standby, found.Next = "On the standby: "+found.Summary, true, nil
		findings = append(findings, found)
	}
	if snapshot.Checkpoint != nil {
		gaps = append(gaps, snapshot.Checkpoint.Gaps(checkpoint.Offsets, checkpoint.Transactions)...)
	}
	report := policy.Report(findings, gaps)
	return &render.Document{Report: report, Mirror: snapshot.Rows(), StartOffsets: snapshot.StartOffsets(), Failover: snapshot.Failover(report)}
}

// args returns the flags that aim another command at the standby. They override
// the environment, which is the primary's: an abort there could hit a namesake.
func (f *standbyFlags) args() []string {
	pinned := f.target
	pinned.bootstrap = strings.Join(f.target.loaded.Seeds, ",")
	if pinned.file == "" && os.Getenv("FKINSPECT_COMMAND_CONFIG") != "" {
		pinned.file = os.DevNull
	}
	return pinned.args()
}
