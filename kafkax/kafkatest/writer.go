package kafkatest

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
)

// A Writer is a transactional producer that sends each request by hand, so that
// a test can leave steps out. It speaks transaction version 1.
type Writer struct {
	ID         string
	ProducerID int64
	Epoch      int16
	// Stamp is the timestamp of the records that it writes. Zero means the time of writing.
	Stamp time.Time

	tb        testing.TB
	cluster   *Cluster
	sequences map[string]int32
}

// TV1 makes a client speak transaction version 1 to any broker.
func TV1() kgo.Opt { return kgo.MaxVersions(kversion.V3_7_0()) }

// Writer initialises a transactional id with a timeout of 15 minutes, the
// most that a broker allows by default.
func (c *Cluster) Writer(tb testing.TB, id string) *Writer {
	tb.Helper()
	return c.WriterWithTimeout(tb, id, 15*time.Minute)
}

// WriterWithTimeout initialises a transactional id, which fences its earlier writer.
func (c *Cluster) WriterWithTimeout(tb testing.TB, id string, timeout time.Duration) *Writer {
	tb.Helper()
	w := c.UnknownWriter(tb, id, 0)
	req := kmsg.NewPtrInitProducerIDRequest()
	req.TransactionalID, req.TransactionTimeoutMillis = &id, int32(timeout.Milliseconds())
	send(w, req, func(resp *kmsg.InitProducerIDResponse) int16 {
		w.ProducerID, w.Epoch = resp.ProducerID, resp.ProducerEpoch
		return resp.ErrorCode
	})
	return w
}

// UnknownWriter returns a writer whose producer id no coordinator has given out.
func (c *Cluster) UnknownWriter(tb testing.TB, id string, producerID int64) *Writer {
	return &Writer{ID: id, ProducerID: producerID, tb: tb, cluster: c, sequences: map[string]int32{}}
}

// Write adds the partition to the writer's transaction, and writes n records to it.
func (w *Writer) Write(topic string, partition int32, n int) *Writer {
	w.tb.Helper()
	req := kmsg.NewPtrAddPartitionsToTxnRequest()
	req.TransactionalID, req.ProducerID, req.ProducerEpoch = w.ID, w.ProducerID, w.Epoch
	req.Topics = []kmsg.AddPartitionsToTxnRequestTopic{{Topic: topic, Partitions: []int32{partition}}}
	send(w, req, func(resp *kmsg.AddPartitionsToTxnResponse) int16 { return resp.Topics[0].Partitions[0].ErrorCode })
	return w.Hang(topic, partition, n)
}

// Hang writes n records without telling the coordinator, so that nothing will end them.
func (w *Writer) Hang(topic string, partition int32, n int) *Writer {
	w.tb.Helper()
	key := fmt.Sprint(topic, " ", partition)
	req := kmsg.NewPtrProduceRequest()
	req.TransactionID, req.Acks, req.TimeoutMillis = &w.ID, -1, 10_000
	req.Topics = []kmsg.ProduceRequestTopic{{Topic: topic, Partitions: []kmsg.ProduceRequestTopicPartition{
		{Partition: partition, Records: w.batch(w.sequences[key], n)},
	}}}
	Await(w.tb, "a write to "+topic, func() error {
		topics, err := w.cluster.Admin.ListTopics(w.tb.Context(), topic)
		if err != nil {
			return err
		}
		resp, err := req.RequestWith(w.tb.Context(), w.cluster.tv1.Broker(int(topics[topic].Partitions[partition].Leader)))
		if err != nil {
			return err
		}
		return w.retriable(resp.Topics[0].Partitions[0].ErrorCode)
	})
	w.sequences[key] += int32(n)
	return w
}

// CommitOffset commits a group's offset as part of the writer's transaction.
func (w *Writer) CommitOffset(group, topic string, partition int32, offset int64) *Writer {
	w.tb.Helper()
	req := kmsg.NewPtrAddOffsetsToTxnRequest()
	req.TransactionalID, req.Group, req.ProducerID, req.ProducerEpoch = w.ID, group, w.ProducerID, w.Epoch
	send(w, req, func(resp *kmsg.AddOffsetsToTxnResponse) int16 { return resp.ErrorCode })
	return w.HangOffset(group, topic, partition, offset)
}

// HangOffset commits a group's offset in a transaction without telling the
// coordinator, which leaves a hang on __consumer_offsets.
func (w *Writer) HangOffset(group, topic string, partition int32, offset int64) *Writer {
	w.tb.Helper()
	req := kmsg.NewPtrTxnOffsetCommitRequest()
	req.TransactionalID, req.Group, req.ProducerID, req.ProducerEpoch = w.ID, group, w.ProducerID, w.Epoch
	req.Topics = []kmsg.TxnOffsetCommitRequestTopic{{Topic: topic, Partitions: []kmsg.TxnOffsetCommitRequestTopicPartition{
		{Partition: partition, Offset: offset, LeaderEpoch: -1},
	}}}
	send(w, req, func(resp *kmsg.TxnOffsetCommitResponse) int16 { return resp.Topics[0].Partitions[0].ErrorCode })
	return w
}

// Commit commits the transaction, and waits until its markers are written.
func (w *Writer) Commit() *Writer {
	w.tb.Helper()
	return w.End(true).AwaitState("CompleteCommit")
}

// Abort aborts the transaction, and waits until its markers are written.
func (w *Writer) Abort() *Writer {
	w.tb.Helper()
	return w.End(false).AwaitState("CompleteAbort")
}

// End asks the coordinator to commit or abort. The markers follow later.
func (w *Writer) End(commit bool) *Writer {
	w.tb.Helper()
	req := kmsg.NewPtrEndTxnRequest()
	req.TransactionalID, req.ProducerID, req.ProducerEpoch, req.Commit = w.ID, w.ProducerID, w.Epoch, commit
	send(w, req, func(resp *kmsg.EndTxnResponse) int16 { return resp.ErrorCode })
	return w
}

// AwaitState waits until the coordinator shows the writer's id in this state.
func (w *Writer) AwaitState(state string) *Writer {
	w.tb.Helper()
	w.cluster.AwaitState(w.tb, w.ID, state)
	return w
}

// send repeats a request until the error code that it extracts is final, and requires success.
func send[R kmsg.Response](w *Writer, req kmsg.Request, code func(R) int16) {
	w.tb.Helper()
	Await(w.tb, kmsg.NameForKey(req.Key()), func() error {
		resp, err := w.cluster.tv1.Request(w.tb.Context(), req)
		if err != nil {
			return err
		}
		return w.retriable(code(resp.(R)))
	})
}

// retriable returns the error of a code that is worth another try, and fails the test on any other.
func (w *Writer) retriable(code int16) error {
	w.tb.Helper()
	err := kerr.ErrorForCode(code)
	if !kerr.IsRetriable(err) && !errors.Is(err, kerr.ConcurrentTransactions) {
		require.NoError(w.tb, err, "writer %s", w.ID)
	}
	return err
}

// batch encodes n transactional records, each holding the writer's id and its sequence number.
func (w *Writer) batch(sequence int32, n int) []byte {
	const transactional = 0x10
	stamp := w.Stamp
	if stamp.IsZero() {
		stamp = time.Now()
	}
	batch := kmsg.RecordBatch{
		PartitionLeaderEpoch: -1, Magic: 2, Attributes: transactional,
		FirstTimestamp: stamp.UnixMilli(), MaxTimestamp: stamp.UnixMilli(),
		ProducerID: w.ProducerID, ProducerEpoch: w.Epoch, FirstSequence: sequence,
		NumRecords: int32(n), LastOffsetDelta: int32(n - 1),
	}
	for i := range int32(n) {
		record := kmsg.Record{OffsetDelta: i, Value: fmt.Append(nil, w.ID, " ", sequence+i)}
		record.Length = int32(len(record.AppendTo(nil)) - 1) // less the one byte of the zero length
		batch.Records = record.AppendTo(batch.Records)
	}
	return sealed(&batch)
}
