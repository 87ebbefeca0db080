package resolve

import (
	"context"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect/plan"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/kafkax"
)

// end commits or aborts a transaction through its coordinator.
//
// An abort must raise the epoch. After EndTxn v4, a live producer carries on
// and commits the remainder of its transaction without an error.
func (r *resolver) end(ctx context.Context, a *plan.Action) error {
	coordinator, err := r.coordinator(ctx, a.Entry)
	if err != nil {
		return err
	}
	if a.Verb == plan.Commit {
		if err := r.endTxn(ctx, coordinator, a, endKeepingEpoch); err != nil {
			return err
		}
		return r.awaitEnd(ctx, a.Entry, txn.CompleteCommit)
	}

	modern, err := fencesOnEnd(ctx, coordinator)
	if err != nil {
		return err
	}
	if modern {
		err = r.endTxn(ctx, coordinator, a, endAndFence)
	} else {
		err = r.abortByFencing(ctx, coordinator, a)
	}
	if err != nil {
		return err
	}
	return r.awaitEnd(ctx, a.Entry, txn.CompleteAbort)
}

// coordinator finds the id's coordinator, and requires that the id is as the plan saw it.
func (r *resolver) coordinator(ctx context.Context, planned txn.Entry) (*kafkax.Broker, error) {
	b, now, err := r.cluster.Coordinator(ctx, planned.ID)
	if err == nil && (!now.Same(planned) || !slices.Equal(now.Partitions, planned.Partitions)) {
		return nil, errChanged
	}
	return b, err
}

func (r *resolver) endTxn(ctx context.Context, b *kafkax.Broker, a *plan.Action, d dialect) error {
	l, err := r.link(ctx, b, d)
	if err != nil {
		return err
	}
	req := kmsg.NewPtrEndTxnRequest()
	req.TransactionalID, req.ProducerID, req.ProducerEpoch, req.Commit = a.Entry.ID, a.Entry.ProducerID, a.Entry.Epoch, a.Verb == plan.Commit
	resp, err := r.send(ctx, l, a, req)
	if err != nil {
		return err
	}
	return rejection(resp.(*kmsg.EndTxnResponse).ErrorCode)
}

// abortByFencing aborts where EndTxn cannot raise the epoch. The coordinator
// answers "concurrent transactions" as it begins to abort. A producer would now
// retry, and that would erase the outcome.
func (r *resolver) abortByFencing(ctx context.Context, b *kafkax.Broker, a *plan.Action) error {
	switch code, err := r.initProducerID(ctx, b, a); {
	case err != nil:
		return err
	case code == kerr.ConcurrentTransactions.Code:
		return nil
	case code == 0:
		return doubtf("it ended by itself just before the request, which then fenced its producer and erased the outcome")
	default:
		return rejection(code)
	}
}

// initProducerID returns the broker's error code. It passes the id's own timeout, which it would otherwise overwrite.
func (r *resolver) initProducerID(ctx context.Context, b *kafkax.Broker, a *plan.Action) (int16, error) {
	l, err := r.link(ctx, b, fence)
	if err != nil {
		return 0, err
	}
	req := kmsg.NewPtrInitProducerIDRequest()
	req.TransactionalID, req.ProducerID, req.ProducerEpoch = &a.Entry.ID, a.Entry.ProducerID, a.Entry.Epoch
	req.TransactionTimeoutMillis = int32(a.Entry.Timeout.Milliseconds())
	resp, err := r.send(ctx, l, a, req)
	if err != nil {
		return 0, err
	}
	return resp.(*kmsg.InitProducerIDResponse).ErrorCode, nil
}

// awaitEnd waits until the coordinator has written every marker. Another start
// time means that it was not the planned transaction that ended.
func (r *resolver) awaitEnd(ctx context.Context, planned txn.Entry, want txn.State) error {
	return verify(ctx, func() (bool, error) {
		_, now, err := r.cluster.Coordinator(ctx, planned.ID)
		switch same := now.Start.Equal(planned.Start); {
		case err != nil:
			return false, err
		case same && now.State == want:
			return true, nil
		case same && now.State.Open():
			return false, fmt.Errorf("it was still in %s", now.State)
		}
		return true, fmt.Errorf("its producer has acted on it too, and it is now %s at epoch %d", now.State, now.Epoch)
	})
}
