package demo

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

// A coordinator answers the requests about transactions in kfake's place.
// kfake keeps the logs, but can hold neither a hang nor a past.
type coordinator struct {
	client *kgo.Client

	mu      sync.Mutex
	entries map[string]txn.Entry
	writes  []txn.Write
	running []job
}

func newCoordinator(fake *kfake.Cluster, client *kgo.Client) *coordinator {
	c := &coordinator{client: client, entries: map[string]txn.Entry{}}
	fake.Control(func(req kmsg.Request) (kmsg.Response, error, bool) {
		fake.KeepControl()
		resp := c.answer(req)
		return resp, nil, resp != nil
	})
	return c
}

func (c *coordinator) add(entry txn.Entry, writes ...txn.Write) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries[entry.ID], c.writes = entry, append(c.writes, writes...)
}

func (c *coordinator) run(j job) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.running = append(c.running, j)
}

// answer returns nil for a request that kfake should serve.
func (c *coordinator) answer(req kmsg.Request) kmsg.Response {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch req := req.(type) {
	case *kmsg.ListTransactionsRequest:
		return c.list(req)
	case *kmsg.DescribeTransactionsRequest:
		return c.describe(req)
	case *kmsg.DescribeProducersRequest:
		return c.producers(req)
	case *kmsg.InitProducerIDRequest:
		return c.fence(req)
	case *kmsg.EndTxnRequest:
		return c.end(req)
	case *kmsg.WriteTxnMarkersRequest:
		c.forget(req.Markers...)
	}
	return nil
}

func (c *coordinator) current() map[string]txn.Entry {
	entries := maps.Clone(c.entries)
	for _, j := range c.running {
		for _, entry := range j.entries(time.Now()) {
			entries[entry.ID] = entry
		}
	}
	return entries
}

func (c *coordinator) list(req *kmsg.ListTransactionsRequest) kmsg.Response {
	resp := &kmsg.ListTransactionsResponse{Version: req.Version}
	for _, e := range c.current() {
		if (len(req.StateFilters) == 0 || slices.Contains(req.StateFilters, string(e.State))) &&
			(len(req.ProducerIDFilters) == 0 || slices.Contains(req.ProducerIDFilters, e.ProducerID)) &&
			time.Since(e.Start).Milliseconds() > req.DurationFilterMillis {
			resp.TransactionStates = append(resp.TransactionStates, kmsg.ListTransactionsResponseTransactionState{
				TransactionalID: e.ID, ProducerID: e.ProducerID, TransactionState: string(e.State),
			})
		}
	}
	return resp
}

func (c *coordinator) describe(req *kmsg.DescribeTransactionsRequest) kmsg.Response {
	resp := &kmsg.DescribeTransactionsResponse{Version: req.Version}
	entries := c.current()
	for _, id := range req.TransactionalIDs {
		e, known := entries[id]
		row := kmsg.DescribeTransactionsResponseTransactionState{
			TransactionalID: id, State: string(e.State), ProducerID: e.ProducerID, ProducerEpoch: e.Epoch,
			TimeoutMillis: int32(e.Timeout.Milliseconds()), StartTimestamp: e.Start.UnixMilli(),
		}
		if !known {
			row.ErrorCode = kerr.TransactionalIDNotFound.Code
		}
		for _, p := range e.Partitions {
			row.Topics = append(row.Topics, kmsg.DescribeTransactionsResponseTransactionStateTopic{Topic: p.Topic, Partitions: []int32{p.Number}})
		}
		resp.TransactionStates = append(resp.TransactionStates, row)
	}
	return resp
}

func (c *coordinator) producers(req *kmsg.DescribeProducersRequest) kmsg.Response {
	resp := &kmsg.DescribeProducersResponse{Version: req.Version}
	for _, topic := range req.Topics {
		rows := make([]kmsg.DescribeProducersResponseTopicPartition, len(topic.Partitions))
		for i, number := range topic.Partitions {
			rows[i].Partition = number
			for _, w := range c.writes {
				if w.Partition == (inspect.Partition{Topic: topic.Topic, Number: number}) {
					rows[i].ActiveProducers = append(rows[i].ActiveProducers, kmsg.DescribeProducersResponseTopicPartitionActiveProducer{
						ProducerID: w.ProducerID, ProducerEpoch: int32(w.Epoch), LastSequence: w.LastSequence, CurrentTxnStartOffset: w.StartOffset,
					})
				}
			}
		}
		resp.Topics = append(resp.Topics, kmsg.DescribeProducersResponseTopic{Topic: topic.Topic, Partitions: rows})
	}
	return resp
}
