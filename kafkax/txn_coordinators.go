package kafkax

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

const idsPerRequest = 5000

var (
	listIDs     = task{"list transactions", "Describe on transactional ids"}
	describeIDs = task{"describe transactions", "Describe on the transactional id"}

	errTwoCoordinators = errors.New("two brokers answer as its coordinator; if that lasts, restart the one that does not lead its partition of " + txnStateTopic)

	// PrepareEpochFence is left out: it is never stored, so no listing shows it.
	openStates = []string{string(txn.Ongoing), string(txn.PrepareCommit), string(txn.PrepareAbort)}
)

type listing = []kmsg.ListTransactionsResponseTransactionState

// list returns this broker's ids that pass the request's filters. It silently
// omits those that the caller may not describe, and those of a coordinator
// partition that is moving.
func (b *Broker) list(ctx context.Context, filter func(*kmsg.ListTransactionsRequest)) (listing, error) {
	req := kmsg.NewPtrListTransactionsRequest()
	filter(req)
	resp, err := req.RequestWith(ctx, b)
	if err != nil {
		return nil, err
	}
	return resp.TransactionStates, kerr.ErrorForCode(resp.ErrorCode)
}

// openIDs lists the ids that have a transaction open.
func (l *Layout) openIDs(ctx context.Context, gaps *gapLog) []string {
	var ids []string
	for _, listed := range onEach(l.Brokers, func(b *Broker) listing {
		listed, err := b.list(ctx, func(req *kmsg.ListTransactionsRequest) { req.StateFilters = openStates })
		if err != nil {
			gaps.failBroker(listIDs, b, err)
		}
		return listed
	}) {
		for _, row := range listed {
			ids = append(ids, row.TransactionalID)
		}
	}
	return ids
}

// A description is a broker's answer about one id. An id that the broker would
// coordinate and does not have is an Absent entry, not an error.
type description struct {
	entry txn.Entry
	err   error
}

func (b *Broker) describe(ctx context.Context, ids []string) ([]description, error) {
	chunks, err := inChunks(ids, idsPerRequest, func(chunk []string) ([]description, error) {
		req := kmsg.NewPtrDescribeTransactionsRequest()
		req.TransactionalIDs = chunk
		resp, err := req.RequestWith(ctx, b)
		if err != nil {
			return nil, err
		}
		descriptions := make([]description, 0, len(chunk))
		for _, row := range resp.TransactionStates {
			d := description{entry: txn.Entry{ID: row.TransactionalID}}
			if err := kerr.ErrorForCode(row.ErrorCode); err == nil {
				d.entry = entryOf(row)
			} else if !isAny(err, kerr.TransactionalIDNotFound) {
				d.err = err
			}
			descriptions = append(descriptions, d)
		}
		return descriptions, nil
	})
	return slices.Concat(chunks...), err
}

func entryOf(row kmsg.DescribeTransactionsResponseTransactionState) txn.Entry {
	entry := txn.Entry{
		ID:         row.TransactionalID,
		State:      txn.State(row.State),
		ProducerID: row.ProducerID,
		Epoch:      row.ProducerEpoch,
		Timeout:    time.Duration(row.TimeoutMillis) * time.Millisecond,
	}
	if row.StartTimestamp > 0 && entry.State != txn.Empty {
		entry.Start = time.UnixMilli(row.StartTimestamp)
	}
	for _, topic := range row.Topics {
		for _, number := range topic.Partitions {
			entry.Partitions = append(entry.Partitions, inspect.Partition{Topic: topic.Topic, Number: number})
		}
	}
	slices.SortFunc(entry.Partitions, inspect.Partition.Compare)
	return entry
}

// describe asks each id's coordinator about it, and adds the answers to entries.
// If __transaction_state is hidden, so are the coordinators, and every broker is asked.
func (l *Layout) describe(ctx context.Context, ids []string, entries map[string]txn.Entry, gaps *gapLog) {
	asked := map[*Broker][]string{}
	for _, id := range ids {
		if leader, known := l.coordinator(id); !known {
			for _, b := range l.Brokers {
				asked[b] = ids
			}
			break
		} else if leader.Broker != nil { // a coordinator without a leader is a gap of its own
			asked[leader.Broker] = append(asked[leader.Broker], id)
		}
	}

	refused, answerers := map[string]error{}, map[string]*Broker{}
	for b, descriptions := range onEach(slices.Collect(maps.Keys(asked)), func(b *Broker) []description {
		descriptions, err := b.describe(ctx, asked[b])
		if err != nil {
			gaps.failBroker(describeIDs, b, err)
		}
		return descriptions
	}) {
		for _, d := range descriptions {
			switch id := d.entry.ID; {
			case d.err != nil:
				refused[id] = cmp.Or(refused[id], d.err)
			case cmp.Or(answerers[id], b) != b:
				delete(entries, id)
				refused[id] = errTwoCoordinators
			default:
				entries[id], answerers[id] = d.entry, b
			}
		}
	}
	for id, err := range refused {
		if _, answered := entries[id]; !answered {
			gaps.fail(describeIDs, "transactional id", id, err)
		}
	}
}

// coordinator returns the leader of the __transaction_state partition that
// holds the id, and false if the layout lacks that topic.
func (l *Layout) coordinator(id string) (Leader, bool) {
	leaders := l.Topics[txnStateTopic].Leaders
	if len(leaders) == 0 {
		return Leader{}, false
	}
	return leaders[coordinatorPartition(id, len(leaders))], true
}

// coordinatorPartition is Kafka's own rule, over Java's String.hashCode.
func coordinatorPartition(id string, partitions int) int {
	hash := inspect.JavaHash(id)
	// Negating the lowest int32 leaves it negative, and Kafka maps it to 0.
	return int(max(hash, -hash, 0)) % partitions
}
