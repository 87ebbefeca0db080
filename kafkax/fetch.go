package kafkax

import (
	"context"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect"
)

// These bound the memory of a read, however many brokers and partitions it covers.
const (
	fetchesAtOnce   = 4
	bytesPerFetch   = 2 << 20
	cursorsPerFetch = 2000
)

var readRecords = task{"read records", "Read on the topic"}

// An isolation says whether a read sees open and aborted transactions. The values are the protocol's.
type isolation int8

const (
	readUncommitted isolation = 0
	readCommitted   isolation = 1
)

// read moves each cursor as far as it can go, and logs failures as gaps. It
// never waits for records: a cursor stops at the end of its log and, under
// readCommitted, at an open transaction. Several may share a partition.
//
// Cursors on different leaders move at the same time.
func (l *Layout) read(ctx context.Context, cursors []*cursor, level isolation, gaps *gapLog) {
	led := map[*Broker][]*cursor{}
	for _, c := range cursors {
		if c.done() {
			continue
		}
		if leader := l.leaderOrGap(c.Partition, gaps); leader != nil {
			led[leader] = append(led[leader], c)
		} else {
			c.failed = true
		}
	}
	slots := make(chan struct{}, fetchesAtOnce)
	onEach(slices.Collect(maps.Keys(led)), func(b *Broker) error {
		f := fetcher{layout: l, broker: b, level: level, gaps: gaps, queue: led[b], width: cursorsPerFetch}
		var err error
		for len(f.queue) > 0 && err == nil {
			slots <- struct{}{}
			err = f.fetch(ctx)
			<-slots
		}
		if err != nil {
			gaps.failBroker(readRecords, b, err)
			for _, c := range f.queue {
				c.failed = true
			}
		}
		return err
	})
}

// A fetcher moves the cursors of one leader.
type fetcher struct {
	layout *Layout
	broker *Broker
	level  isolation
	gaps   *gapLog

	queue   []*cursor // those that are not done
	width   int       // how many of them the next request names
	decoder decoder
}

// fetch sends one request for the head of the queue, and drops the cursors that it finishes.
func (f *fetcher) fetch(ctx context.Context) error {
	req, asked := f.request()
	resp, err := req.RequestWith(ctx, f.broker)
	if err == nil {
		err = kerr.ErrorForCode(resp.ErrorCode)
	}
	if err != nil {
		return err
	}

	moved, fitted, room := false, 0, bytesPerFetch
	for _, topic := range resp.Topics {
		for i := range topic.Partitions {
			row := &topic.Partitions[i]
			c := asked[inspect.Partition{Topic: topic.Topic, Number: row.Partition}]
			if c == nil {
				continue
			}
			if room >= int(c.allowance()) {
				c.rounds++
				fitted++
			}
			room -= len(row.RecordBatches)
			before := c.next
			if err := c.consume(row, f.level, &f.decoder); err != nil {
				f.gaps.failPartition(readRecords, c.Partition, err)
				c.failed = true
			}
			moved = moved || c.next > before || c.done()
		}
	}
	// A broker owes the first partition that has records a whole batch. If none
	// came, and no quota is to blame, asking again would go on for ever.
	if !moved && resp.ThrottleMillis == 0 {
		for _, c := range asked {
			c.stopped = true
		}
	}
	// Partitions that do not fit in the answer still cost the broker a lookup each.
	f.width = min(max(2*fitted, 16), cursorsPerFetch)
	f.queue = slices.DeleteFunc(f.queue, (*cursor).done)
	return nil
}

func (f *fetcher) request() (*kmsg.FetchRequest, map[inspect.Partition]*cursor) {
	req := kmsg.NewPtrFetchRequest()
	req.MaxWaitMillis, req.MinBytes, req.MaxBytes = 0, 0, bytesPerFetch
	req.IsolationLevel = int8(f.level)
	req.SessionEpoch = -1 // a session would take a slot in the broker's cache from a real consumer

	asked := make(map[inspect.Partition]*cursor, min(f.width, len(f.queue)))
	topicAt := map[string]int{}
	for _, c := range f.queue {
		if len(asked) == f.width {
			break
		}
		if asked[c.Partition] != nil {
			continue // a request names a partition once
		}
		asked[c.Partition] = c
		if _, listed := topicAt[c.Topic]; !listed {
			topicAt[c.Topic] = len(req.Topics)
			req.Topics = append(req.Topics, kmsg.FetchRequestTopic{Topic: c.Topic})
		}
		row := kmsg.NewFetchRequestTopicPartition()
		row.Partition, row.CurrentLeaderEpoch = c.Number, f.layout.Leader(c.Partition).Epoch
		row.FetchOffset, row.PartitionMaxBytes = c.next, c.allowance()
		topic := &req.Topics[topicAt[c.Topic]]
		topic.Partitions = append(topic.Partitions, row)
	}
	return req, asked
}
