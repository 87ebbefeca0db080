package kafkax

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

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

// passOver reports whether a batch need not be decoded, because it is part of an
// aborted transaction or an unwanted marker, and the offset after it. It must
// see the batches in order.
func (a *abortedTxns) passOver(raw []byte, markers bool) (after int64, skip bool) {
	const transactional, control = 0x10, 0x20
	var batch kmsg.RecordBatch
	if batch.ReadFrom(raw) != nil || batch.Magic != 2 {
		return int64(binary.BigEndian.Uint64(raw)) + 1, false // older formats begin with their last offset
	}
	if after = batch.FirstOffset + int64(batch.LastOffsetDelta) + 1; batch.Attributes&transactional == 0 {
		return after, false
	}
	isMarker := batch.Attributes&control != 0
	i := slices.IndexFunc(*a, func(txn kmsg.FetchResponseTopicPartitionAbortedTransaction) bool {
		return txn.ProducerID == batch.ProducerID && txn.FirstOffset <= batch.FirstOffset
	})
	if i >= 0 && isMarker {
		(*a)[i] = (*a)[0]
		*a = (*a)[1:]
	}
	return after, i >= 0 || isMarker && !markers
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
	options := kgo.ProcessFetchPartitionOpts{
		Offset: c.next, Topic: c.Topic, Partition: c.Number, KeepControlRecords: c.markers, Pools: []kgo.Pool{d},
	}
	row := kmsg.FetchResponseTopicPartition{Partition: c.Number, RecordBatches: batch}
	decoded, after := kgo.ProcessFetchPartition(options, &row, decompressor(), nil)
	return decoded.Records, after, decoded.Err
}
