package kafkax

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect"
)

// firstAllowance is what a cursor asks for at first: one batch of a default Java producer.
const firstAllowance = 17 << 10

// A cursor reads the offsets of one partition from next up to, but not including, end.
type cursor struct {
	inspect.Partition
	// next moves past all that has been read, markers and aborted records included.
	next, end int64
	// visit gets each record in order, and returns false to stop. It gets no
	// markers. The record and its bytes are reused once it returns.
	visit func(*kgo.Record) bool
	// budget stops the cursor once it has read this many bytes. Zero is no limit.
	budget int64

	fetched int64 // bytes read
	rounds  int   // answers that had room for it
	stopped bool  // short of end, with nothing wrong
	failed  bool  // and a gap says why
}

func (c *cursor) done() bool {
	return c.next >= c.end || c.stopped || c.failed || c.budget > 0 && c.fetched >= c.budget
}

// allowance starts small, since most cursors want only a record or two, and grows quickly.
func (c *cursor) allowance() int32 {
	return min(int32(firstAllowance)<<(2*min(c.rounds, 4)), bytesPerFetch)
}

// consume hands the records of one answer to visit. It decodes a batch at a
// time, because a whole answer can be a thousand times larger once decompressed.
func (c *cursor) consume(row *kmsg.FetchResponseTopicPartition, level isolation, d *decoder) error {
	if err := kerr.ErrorForCode(row.ErrorCode); err != nil {
		return err
	}
	aborted := abortedTxns(row.AbortedTransactions)
	for batch, rest := cutBatch(row.RecordBatches); batch != nil && !c.done(); batch, rest = cutBatch(rest) {
		c.fetched += int64(len(batch))
		if after, skip := aborted.covers(batch); skip {
			c.next = max(c.next, after)
			continue
		}
		records, after, err := d.decode(c, batch)
		if err != nil {
			return err
		}
		for _, record := range records {
			if record.Offset >= c.end {
				break
			}
			if !c.visit(record) {
				c.next, c.stopped = record.Offset+1, true
				return nil
			}
		}
		c.next = after
	}
	c.next = min(c.next, c.end)

	limit := row.HighWatermark
	if level == readCommitted {
		limit = row.LastStableOffset
	}
	c.stopped = c.next >= limit
	return nil
}

// cutBatch returns the first batch, or nil if the broker cut it short.
func cutBatch(batches []byte) (batch, rest []byte) {
	const lengthAt, lengthEnd = 8, 12
	if len(batches) < lengthEnd {
		return nil, nil
	}
	size := lengthEnd + int64(binary.BigEndian.Uint32(batches[lengthAt:]))
	if size > int64(len(batches)) {
		return nil, nil
	}
	return batches[:size], batches[size:]
}

// abortedTxns lists the aborted transactions of an answer whose markers are still to come.
type abortedTxns []kmsg.FetchResponseTopicPartitionAbortedTransaction

// covers reports whether a batch is part of an aborted transaction, and the
// offset after it. It must see the batches in order.
func (a *abortedTxns) covers(raw []byte) (after int64, covered bool) {
	const transactional, control = 0x10, 0x20
	var batch kmsg.RecordBatch
	if len(*a) == 0 || batch.ReadFrom(raw) != nil || batch.Magic != 2 || batch.Attributes&transactional == 0 {
		return 0, false
	}
	i := slices.IndexFunc(*a, func(txn kmsg.FetchResponseTopicPartitionAbortedTransaction) bool {
		return txn.ProducerID == batch.ProducerID && txn.FirstOffset <= batch.FirstOffset
	})
	if i >= 0 && batch.Attributes&control != 0 {
		(*a)[i] = (*a)[0]
		*a = (*a)[1:]
	}
	return batch.FirstOffset + int64(batch.LastOffsetDelta) + 1, i >= 0
}

var decompressor = sync.OnceValue(func() kgo.Decompressor { return kgo.DefaultDecompressor() })

// A decoder decodes one batch after another into the same memory. It is a [kgo.PoolRecords].
type decoder struct {
	records []kgo.Record
}

func (d *decoder) GetRecords(n int) []kgo.Record {
	d.records = slices.Grow(d.records[:0], n)
	return d.records[:0:n]
}

func (*decoder) PutRecords([]kgo.Record) {}

// decode returns the batch's records from the cursor on, and the offset after the batch.
func (d *decoder) decode(c *cursor, batch []byte) ([]*kgo.Record, int64, error) {
	options := kgo.ProcessFetchPartitionOpts{Offset: c.next, Topic: c.Topic, Partition: c.Number, Pools: []kgo.Pool{d}}
	row := kmsg.FetchResponseTopicPartition{Partition: c.Number, RecordBatches: batch}
	decoded, after := kgo.ProcessFetchPartition(options, &row, decompressor(), nil)
	return decoded.Records, after, decoded.Err
}
