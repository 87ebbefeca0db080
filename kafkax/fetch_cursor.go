package kafkax

import (
	"encoding/binary"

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
	// visit gets each record in order, and returns false to stop. The record and
	// its bytes are reused once it returns.
	visit func(*kgo.Record) bool
	// markers has visit get the markers too, but for those of the aborts that are filtered out.
	markers bool
	// budget stops the cursor once it has read this many bytes. Zero is no limit.
	budget int64

	fetched int64 // bytes read
	spanned int64 // the offsets that those bytes held
	rounds  int   // answers that had room for it
	stopped bool  // short of end, with nothing wrong
	failed  bool  // and a gap says why
}

func (c *cursor) done() bool {
	return c.next >= c.end || c.stopped || c.failed || c.budget > 0 && c.fetched >= c.budget
}

// allowance starts small, since most cursors want only a record or two, and grows quickly.
func (c *cursor) allowance() int32 {
	allowance := min(int64(firstAllowance)<<(2*min(c.rounds, 4)), bytesPerFetch)
	if c.budget > 0 {
		allowance = min(allowance, c.budget-c.fetched+firstAllowance)
	}
	return int32(allowance)
}

// consume hands the records of one answer to visit. It decodes a batch at a
// time, because a whole answer can be a thousand times larger once decompressed.
func (c *cursor) consume(row *kmsg.FetchResponseTopicPartition, level isolation, d *decoder) error {
	if err := kerr.ErrorForCode(row.ErrorCode); err != nil {
		return err
	}
	aborted := abortedTxns(row.AbortedTransactions)
	for batch, rest := cutBatch(row.RecordBatches); batch != nil && !c.done(); batch, rest = cutBatch(rest) {
		after, skip := aborted.passOver(batch, c.markers)
		if after <= c.next {
			continue // the answer was fetched for a cursor further back
		}
		c.fetched += int64(len(batch))
		if skip {
			c.span(batch, after)
			c.next = after
			continue
		}
		records, after, err := d.decode(c, batch)
		if err != nil {
			return err
		}
		c.span(batch, after)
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

// span counts a batch's offsets, and those that compaction has removed before it.
func (c *cursor) span(batch []byte, after int64) {
	c.spanned += after - min(c.next, int64(binary.BigEndian.Uint64(batch)))
}

// bytesFor estimates the size of this many offsets from what has been read.
func (c *cursor) bytesFor(offsets int64) int64 {
	return int64(float64(offsets) * float64(c.fetched) / float64(max(1, c.spanned)))
}

// share returns one of n readers' part of a budget.
func share(budget int64, n int) int64 { return max(budget/int64(max(1, n)), firstAllowance) }

// A stretch is the offsets of a partition from one up to, but not including, another.
type stretch struct {
	inspect.Partition
	from, to int64
}

func (s stretch) cursor(visit func(*kgo.Record) bool) *cursor {
	return &cursor{Partition: s.Partition, next: s.from, end: s.to, visit: visit}
}
