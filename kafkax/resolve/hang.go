package resolve

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect/plan"
	"example.com/fkinspect/inspect/txn"
)

// abortHang has the partition's leader write an abort marker, which closes
// whatever this producer id has open there, and nothing of any other.
func (r *resolver) abortHang(ctx context.Context, a *plan.Action) error {
	// Connecting first spares the producer a fence where no marker can follow.
	if _, err := r.markerLink(ctx, a.Writes[0]); err != nil {
		return err
	}
	if !a.Fences() {
		return r.writeMarker(ctx, a)
	}
	if err := r.fence(ctx, a); err != nil {
		return err
	}
	if err := r.writeMarker(ctx, a); err != nil {
		return fmt.Errorf("its id was fenced, but then %w", err)
	}
	return nil
}

func (r *resolver) writeMarker(ctx context.Context, a *plan.Action) error {
	hang := a.Writes[0]
	l, err := r.markerLink(ctx, hang)
	if err != nil {
		return err
	}

	// Both epochs are the partition's own. The leader would store a higher one,
	// and so lock the real producer or coordinator out for good.
	m := kmsg.NewWriteTxnMarkersRequestMarker()
	m.ProducerID, m.ProducerEpoch, m.CoordinatorEpoch = hang.ProducerID, hang.Epoch, max(hang.CoordinatorEpoch, 0)
	m.Topics = []kmsg.WriteTxnMarkersRequestMarkerTopic{{Topic: hang.Partition.Topic, Partitions: []int32{hang.Partition.Number}}}
	req := kmsg.NewPtrWriteTxnMarkersRequest()
	req.Markers = append(req.Markers, m)
	resp, err := r.send(ctx, l, a, req)
	if err != nil {
		return err
	}
	for _, answer := range resp.(*kmsg.WriteTxnMarkersResponse).Markers {
		for _, topic := range answer.Topics {
			for _, partition := range topic.Partitions {
				if err := rejection(partition.ErrorCode); err != nil {
					return err
				}
			}
		}
	}

	return verify(ctx, func() (bool, error) {
		_, now, err := r.cluster.OpenWrite(ctx, hang.Writer)
		if err == nil && now != nil && now.StartOffset == hang.StartOffset {
			err = errors.New("the partition still held it open")
		}
		return err == nil, err
	})
}

// markerLink connects to the leader, and requires that the hang is as the plan saw it.
func (r *resolver) markerLink(ctx context.Context, planned txn.Write) (*link, error) {
	leader, now, err := r.cluster.OpenWrite(ctx, planned.Writer)
	if err != nil {
		return nil, err
	}
	if now == nil || *now != planned {
		return nil, errChanged
	}
	return r.link(ctx, leader, marker)
}

// fence raises the epoch of an idle id.
func (r *resolver) fence(ctx context.Context, a *plan.Action) error {
	coordinator, err := r.coordinator(ctx, a.Entry)
	if err != nil {
		return err
	}
	code, err := r.initProducerID(ctx, coordinator, a)
	if err != nil {
		return err
	}
	if code == kerr.ConcurrentTransactions.Code {
		return doubtf("its producer began a transaction just before the fence, which has aborted that one; no marker was sent")
	}
	return rejection(code)
}
