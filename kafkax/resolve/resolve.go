// Package resolve is the only code that writes to a cluster. It carries out a
// plan: for each action it reads the transaction once more, records the request
// in the audit log, sends it once, and reads again to verify it.
package resolve

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"golang.org/x/sync/errgroup"

	"example.com/fkinspect/inspect/plan"
	"example.com/fkinspect/internal/wait"
	"example.com/fkinspect/kafkax"
)

// A doubt is an error after which the transaction may or may not have changed.
type doubt struct{ error }

func doubtf(format string, args ...any) error { return doubt{fmt.Errorf(format, args...)} }

var errChanged = errors.New("it changed at the last moment")

// A job has a transaction for each subtask, and their timeout does not wait for a round trip each.
const parallelActions = 16

type resolver struct {
	cluster *kafkax.Cluster
	log     *AuditLog

	mu    sync.Mutex
	links map[linkKey]*link
}

// Apply carries out the planned actions, and gives each its outcome. It returns
// an error only if the audit log lacks one of those outcomes.
//
// No abort begins after one that was not done, since that may be a sign of life.
// Commits go on, because each of them saves records from a timeout.
func Apply(ctx context.Context, cluster *kafkax.Cluster, p *plan.Plan, log *AuditLog) error {
	r := &resolver{cluster: cluster, log: log, links: map[linkKey]*link{}}
	defer r.close()
	var stopped atomic.Bool

	var group errgroup.Group
	group.SetLimit(parallelActions)
	for i := range p.Actions {
		a := &p.Actions[i]
		group.Go(func() error {
			if a.Outcome == plan.Planned && ctx.Err() == nil && !stopped.Load() {
				if r.apply(ctx, a); a.Outcome != plan.Done && a.Verb == plan.Abort {
					stopped.Store(true)
				}
			}
			return log.outcome(a)
		})
		if i == 0 {
			_ = group.Wait() // the first goes alone, and so finds a missing ACL alone; Wait keeps its error
		}
	}
	err := group.Wait()
	if stopped.Load() {
		p.Cancel("It was not sent, because another abort in the plan was not done.")
	}
	p.Cancel("It was not sent before the run was interrupted or ran out of time.")
	return err
}

func (r *resolver) apply(ctx context.Context, a *plan.Action) {
	write := r.end
	if a.Hang {
		write = r.abortHang
	}
	err := write(ctx, a)
	if _, doubtful := errors.AsType[doubt](err); doubtful {
		a.Outcome, a.Reason = plan.Unknown, fmt.Sprintf("Its outcome is unknown: %v. Running the command again is safe.", err)
	} else if err != nil {
		a.Refuse(fmt.Sprintf("It was left as it is: %v.", err))
	} else {
		a.Outcome = plan.Done
	}
}

// rejection turns a broker's error code into an error. Only the codes that are
// given before anything is stored say that nothing happened: NOT_COORDINATOR,
// for one, can follow a write to the transaction log.
func rejection(code int16) error {
	err := kerr.TypedErrorForCode(code)
	switch err {
	case nil:
		return nil
	case kerr.TransactionalIDAuthorizationFailed:
		return errors.New("the broker denied it; it needs Write on the transactional id")
	case kerr.ClusterAuthorizationFailed:
		return errors.New("the broker denied it; it needs Alter or ClusterAction on the cluster")
	case kerr.ProducerFenced, kerr.InvalidProducerEpoch, kerr.InvalidProducerIDMapping, kerr.InvalidTxnState,
		kerr.InvalidTransactionTimeout, kerr.TransactionCoordinatorFenced, kerr.ConcurrentTransactions, kerr.CoordinatorLoadInProgress:
		return fmt.Errorf("the broker answered %s", err.Message)
	}
	return doubtf("the broker answered %s", err.Message)
}

// verify calls look until it reports that the write has taken effect, or gives a final error.
func verify(ctx context.Context, look func() (final bool, err error)) error {
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		final, err := look()
		if final && err == nil {
			return nil
		}
		if final {
			return doubt{err}
		}
		if !wait.Sleep(ctx, pause) {
			return doubtf("the broker took the request, but when the run ended %w", err)
		}
	}
}
