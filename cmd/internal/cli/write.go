package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/flinkx"
	"example.com/fkinspect/flinkx/rest"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/plan"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/kafkax"
	"example.com/fkinspect/kafkax/resolve"
)

// writeFlags are the flags of the commands that change a cluster.
type writeFlags struct {
	clusterFlags
	flink                           flinkFlags
	checkpoint, auditLog, clusterID string
	dryRun, yes                     bool
}

func (f *writeFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	nameVar(flags, &f.checkpoint, "checkpoint", "the job's checkpoint directory, or the `PATH` of the checkpoint that it will be restored from")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the plan, and write nothing")
	flags.BoolVar(&f.yes, "yes", false, "do not ask for confirmation; it lifts no refusal")
	nameVar(flags, &f.clusterID, "expect-cluster-id", "refuse unless the cluster has this `ID`")
	nameVar(flags, &f.auditLog, "audit-log", "append each write to this `FILE` (default $XDG_STATE_HOME/fkinspect/audit.jsonl)")
	f.flink.register(flags, "to refuse while the job may still commit")
	f.flink.registerPrefixes(flags)
	f.clusterFlags.register(cmd)
}

// A request is an abort or a commit. The checkpoint may be nil.
type request interface {
	Verb() plan.Verb
	Args() []string
	Query(*checkpoint.Checkpoint) txn.Query
	Plan(*txn.Snapshot, *checkpoint.Checkpoint) *plan.Plan
}

// A write is one run of abort or commit: plan, confirm, check again, apply.
type write struct {
	*writeFlags
	cmd     *cobra.Command
	request request
	maxAge  time.Duration
	// prepare runs before the cluster is scanned.
	prepare func(context.Context, *kafkax.Cluster) error

	target *flinkTarget // nil without --flink
	held   *checkpoint.Checkpoint
	seen   *txn.Snapshot
	doc    render.Document
	// erasures are the outcomes that Kafka no longer has, which leave "nothing to commit" in doubt.
	erasures []inspect.Gap
}

func (w *write) run() (err error) {
	if w.target, err = w.flink.open(); err != nil {
		return err
	}
	if w.target != nil {
		defer w.target.Close()
	}
	if w.checkpoint != "" {
		if w.held, err = w.readCheckpoint(w.cmd, w.checkpoint); err != nil {
			return err
		}
	}
	if w.held != nil && w.request.Verb() == plan.Abort { // commit has a deadline, and decides for itself
		ctx, cancel := context.WithTimeout(w.cmd.Context(), w.timeout)
		flinkx.FindSuccessor(ctx, w.held)
		cancel()
	}
	if _, err := w.examine(w.cmd, w.plan); err != nil {
		return err
	}
	if p := w.doc.Plan; p.Count(plan.Planned) > 0 && !w.dryRun {
		if objection := w.confirm(); objection != "" {
			p.Cancel(objection)
		} else if _, err := w.examine(w.cmd, w.apply); err != nil {
			p.Cancel(fmt.Sprintf("Nothing was sent: %v.", err))
		}
	}
	return w.conclude()
}

func (w *write) plan(ctx context.Context, cluster *kafkax.Cluster) (*render.Document, error) {
	layout, err := cluster.Layout(ctx, []string{})
	if err != nil {
		return nil, err
	}
	if w.clusterID != "" && w.clusterID != layout.ClusterID {
		w.doc.Plan = plan.Refusal(w.request.Verb(), layout.ClusterID, fmt.Sprintf("This is cluster %s, and not %s.", layout.ClusterID, w.clusterID))
		return &w.doc, nil
	}
	if err := w.prepare(ctx, cluster); err != nil {
		return nil, err
	}
	if w.seen, err = w.scan(ctx, cluster, txn.Query{Observe: w.observe}); err != nil {
		return nil, err
	}
	w.doc.Plan = w.request.Plan(w.seen, w.held)
	return &w.doc, nil
}

const flinkIsGone = "If that cluster is gone for good, leave out --flink: Kafka and the checkpoint then decide."

// scan reads what the request needs, as patiently and as widely as the manner says.
func (w *write) scan(ctx context.Context, cluster *kafkax.Cluster, manner txn.Query) (*txn.Snapshot, error) {
	query := w.request.Query(w.held)
	query.MaxAge, query.Observe, query.NoReaders = w.maxAge, manner.Observe, manner.NoReaders
	if w.target != nil {
		// Whoever asks for Flink's word must not get a write without it.
		all, err := w.target.Jobs(ctx)
		if err != nil {
			if rest.Reason(err) == inspect.Unreachable {
				err = fmt.Errorf("%w\n%s", err, flinkIsGone)
			}
			return nil, withFlinkHint(err)
		}
		if query.Flink, err = w.target.owners(ctx, all, claim{implied: query.Prefixes, held: w.held}); err != nil {
			return nil, err
		}
	}
	assessment, gaps, err := assessTransactions(ctx, w.cmd, cluster, query)
	if err != nil {
		return nil, err
	}
	w.doc.Gaps = slices.Concat(gaps, w.erasures)
	return assessment.Snapshot, nil
}

// apply reads the checkpoint and the cluster again, as the prompt may have
// waited for any time, and carries out the plan if it still holds.
func (w *write) apply(ctx context.Context, cluster *kafkax.Cluster) (_ *render.Document, err error) {
	p, held, path := w.doc.Plan, w.held, ""
	if held != nil {
		if path = held.Path; path != "-" {
			if held, err = readCheckpoint(ctx, w.cmd, path); err != nil {
				return nil, err
			}
		}
	}
	again, err := w.scan(ctx, cluster, txn.Query{NoReaders: true}) // the less time before the write, the better
	if err != nil {
		return nil, err
	}
	// Judged together, the two looks show whatever a writer did in between.
	again.Samples = slices.Concat(w.seen.Samples, again.Samples)
	if p.Recheck(w.request.Plan(again, held)); p.Count(plan.Planned) == 0 {
		return &w.doc, nil
	}

	log, err := resolve.OpenAuditLog(w.auditLog, p.ClusterID, path)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p.AuditLog = log.Path
	if err := resolve.Apply(ctx, cluster, p, log); err != nil {
		render.Error(w.cmd.ErrOrStderr(), err)
	}
	return &w.doc, nil
}
