package demo

import (
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect/txn"
)

// These let "abort" be tried on the demo. Ids that were not staged are kfake's to answer.

func (c *coordinator) fence(req *kmsg.InitProducerIDRequest) kmsg.Response {
	if req.TransactionalID == nil || c.entries[*req.TransactionalID].State == txn.Absent {
		return nil
	}
	resp := &kmsg.InitProducerIDResponse{Version: req.Version}
	if entry := c.entries[*req.TransactionalID]; entry.State == txn.Ongoing {
		c.abort(entry)
		resp.ErrorCode = kerr.ConcurrentTransactions.Code
	} else {
		entry.State, entry.Epoch = txn.Empty, entry.Epoch+1
		c.entries[entry.ID] = entry
	}
	return resp
}

func (c *coordinator) end(req *kmsg.EndTxnRequest) kmsg.Response {
	entry := c.entries[req.TransactionalID]
	if entry.State != txn.Ongoing || req.Commit {
		return nil
	}
	c.abort(entry)
	return &kmsg.EndTxnResponse{Version: req.Version}
}

// abort records the outcome, and has kfake write the markers.
func (c *coordinator) abort(entry txn.Entry) {
	marker := kmsg.WriteTxnMarkersRequestMarker{ProducerID: entry.ProducerID, ProducerEpoch: entry.Epoch}
	for _, p := range entry.Partitions {
		marker.Topics = append(marker.Topics, kmsg.WriteTxnMarkersRequestMarkerTopic{Topic: p.Topic, Partitions: []int32{p.Number}})
	}
	entry.State, entry.Epoch, entry.Partitions = txn.CompleteAbort, entry.Epoch+1, nil
	c.entries[entry.ID] = entry
	c.forget(marker)
	// kfake is busy with this very request, so the markers cannot be waited for.
	go c.client.RequestSharded(context.Background(), &kmsg.WriteTxnMarkersRequest{Markers: []kmsg.WriteTxnMarkersRequestMarker{marker}})
}

func (c *coordinator) forget(markers ...kmsg.WriteTxnMarkersRequestMarker) {
	for _, marker := range markers {
		c.writes = slices.DeleteFunc(c.writes, func(w txn.Write) bool { return w.ProducerID == marker.ProducerID })
	}
}
