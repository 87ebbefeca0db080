package kafkax

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"

	"example.com/fkinspect/inspect"
)

// These bound the memory of a read, however many brokers and partitions it covers.
const (
	fetchesAtOnce   = 4
	bytesPerFetch   = 2 << 20
	cursorsPerFetch = 2000
	// A request names a partition once, so a fetch is this many at most where cursors share one.
	requestsPerFetch = 16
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
		slices.SortStableFunc(led[b], func(x, y *cursor) int { return x.Compare(y.Partition) })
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

	queue   []*cursor // those that are not done, by partition
	width   int       // how many of them the next fetch covers
	decoder decoder
}

// fetch makes one round trip for the head of the queue, and drops the cursors that it finishes.
func (f *fetcher) fetch(ctx context.Context) error {
	requests := f.requests()
	var group errgroup.Group
	for _, r := range requests {
		group.Go(func() (err error) {
			if r.answer, err = r.RequestWith(ctx, f.broker); err != nil {
				return err
			}
			return kerr.ErrorForCode(r.answer.ErrorCode)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}

	fitted := 0
	for _, r := range requests {
		fitted += f.consume(r)
	}
	// Partitions that do not fit in the answer still cost the broker a lookup each.
	f.width = min(max(2*fitted, 16), cursorsPerFetch)
	f.queue = slices.DeleteFunc(f.queue, (*cursor).done)
	return nil
}

// consume moves the cursors of an answered request, and returns how many of them the answer had room for.
func (f *fetcher) consume(r *fetchRequest) (fitted int) {
	moved, room := false, int(r.MaxBytes)
	for _, topic := range r.answer.Topics {
		for i := range topic.Partitions {
			row := &topic.Partitions[i]
			c := r.asked[inspect.Partition{Topic: topic.Topic, Number: row.Partition}]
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
			} else {
				f.carry(r.riders[c], row)
			}
			moved = moved || c.next > before || c.done()
		}
	}
	// A broker owes the first partition that has records a whole batch. If none
	// came, and no quota is to blame, asking again would go on for ever.
	if !moved && r.answer.ThrottleMillis == 0 {
		for _, c := range r.asked {
			c.stopped = true
		}
	}
	return fitted
}

// carry lets cursors read an answer that was fetched for one before them, if it reaches that far.
func (f *fetcher) carry(riders []*cursor, row *kmsg.FetchResponseTopicPartition) {
	for _, c := range riders {
		if c.consume(row, f.level, &f.decoder) != nil {
			return // its own request will meet the error again, and report it
		}
	}
}

// requests spreads the head of the queue over as few requests as it can. They
// share the bytes of one fetch. Where a partition has more cursors than there may
// be requests, as many groups on one topic make, the others ride with the nearest before them.
func (f *fetcher) requests() (requests []*fetchRequest) {
	total := 0
	for rest := f.queue; len(rest) > 0 && total < f.width; {
		n := 1
		for n < len(rest) && rest[n].Partition == rest[0].Partition {
			n++
		}
		slices.SortFunc(rest[:n], func(x, y *cursor) int { return cmp.Compare(x.next, y.next) })
		i := 0
		for party := range slices.Chunk(rest[:n], (n+requestsPerFetch-1)/requestsPerFetch) {
			if i == len(requests) {
				requests = append(requests, newFetchRequest(f.level))
			}
			requests[i].add(party[0], party[1:], f.layout.Leader(party[0].Partition).Epoch)
			i++
		}
		rest, total = rest[n:], total+i
	}
	for _, r := range requests {
		r.MaxBytes = int32(bytesPerFetch * int64(len(r.asked)) / int64(total))
	}
	return requests
}
