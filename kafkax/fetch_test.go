package kafkax

import (
	"math"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect"
)

var fetched = inspect.Partition{Topic: "orders"}

// fakeLog serves a partition with two plain records and then one in an open transaction.
func fakeLog(t *testing.T) (*kfake.Cluster, *Layout) {
	t.Helper()
	fake, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, fetched.Topic))
	require.NoError(t, err)
	t.Cleanup(fake.Close)
	newClient := func(options ...kgo.Opt) *kgo.Client {
		client, err := kgo.NewClient(append(options, kgo.SeedBrokers(fake.ListenAddrs()...), kgo.DefaultProduceTopic(fetched.Topic))...)
		require.NoError(t, err)
		t.Cleanup(client.Close)
		return client
	}
	require.NoError(t, newClient().ProduceSync(t.Context(), &kgo.Record{}, &kgo.Record{}).FirstErr())
	writer := newClient(kgo.TransactionalID("open"))
	require.NoError(t, writer.BeginTransaction())
	require.NoError(t, writer.ProduceSync(t.Context(), &kgo.Record{}).FirstErr())

	cluster, err := Connect(t.Context(), Config{Seeds: fake.ListenAddrs(), Patience: time.Minute})
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	layout, err := cluster.Layout(t.Context(), nil)
	require.NoError(t, err)
	return fake, layout
}

// readOn reads from an offset for as long as there is anything, and returns the offsets of the records.
func readOn(t *testing.T, layout *Layout, from int64, level isolation) (offsets []int64) {
	t.Helper()
	var gaps gapLog
	layout.read(t.Context(), []*cursor{stretch{fetched, from, math.MaxInt64}.cursor(func(record *kgo.Record) bool {
		offsets = append(offsets, record.Offset)
		return true
	})}, level, &gaps)
	require.Empty(t, gaps.list())
	return offsets
}

func TestNoFetchWaitsAtTheEndOrAtAnOpenTransaction(t *testing.T) {
	fake, layout := fakeLog(t)
	var fetches atomic.Int64
	fake.ControlKey(kmsg.Fetch.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) {
		fake.KeepControl()
		fetches.Add(1)
		assert.Zero(t, req.(*kmsg.FetchRequest).MaxWaitMillis)
		assert.Zero(t, req.(*kmsg.FetchRequest).MinBytes)
		return nil, nil, false
	})
	assert.Equal(t, []int64{0, 1}, readOn(t, layout, 0, readCommitted))
	assert.Empty(t, readOn(t, layout, 2, readCommitted))
	assert.Equal(t, []int64{1, 2}, readOn(t, layout, 1, readUncommitted))
	assert.Empty(t, readOn(t, layout, 3, readUncommitted))
	assert.EqualValues(t, 4, fetches.Load(), "one each, with no polling")
}

func TestCursorsOnOnePartitionShareARoundTripAndItsBytes(t *testing.T) {
	_, layout := fakeLog(t)
	f := fetcher{layout: layout, broker: layout.Leader(fetched).Broker, level: readUncommitted, gaps: &gapLog{}, width: cursorsPerFetch}
	read := make([]int64, 10*requestsPerFetch)
	for i := range read {
		f.queue = append(f.queue, stretch{fetched, int64(i % 3), 3}.cursor(func(*kgo.Record) bool { read[i]++; return true }))
	}
	var bytes int32
	for _, r := range f.requests() {
		bytes += r.MaxBytes
	}
	assert.EqualValues(t, bytesPerFetch, bytes)

	require.NoError(t, f.fetch(t.Context()))
	assert.Empty(t, f.queue)
	for i, records := range read {
		assert.EqualValues(t, 3-i%3, records, "cursor %d", i)
	}
}

func TestEmptyAnswerIsRepeatedOnlyUnderAQuota(t *testing.T) {
	fake, layout := fakeLog(t)
	for throttle, want := range map[int32][]int64{0: nil, 1: {0, 1}} {
		fake.ControlKey(kmsg.Fetch.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) {
			resp := req.ResponseKind().(*kmsg.FetchResponse)
			resp.ThrottleMillis = throttle
			return resp, nil, true
		})
		assert.Equal(t, want, readOn(t, layout, 0, readCommitted))
	}
}

func FuzzConsume(f *testing.F) {
	f.Add((&kmsg.RecordBatch{Length: 49, Magic: 2, Attributes: 0x30, LastOffsetDelta: 4, ProducerID: 7}).AppendTo(nil))
	f.Fuzz(func(t *testing.T, batches []byte) {
		c := stretch{fetched, 2, 100}.cursor(func(*kgo.Record) bool { return true })
		_ = c.consume(&kmsg.FetchResponseTopicPartition{
			RecordBatches: batches, AbortedTransactions: []kmsg.FetchResponseTopicPartitionAbortedTransaction{{ProducerID: 7}},
		}, readCommitted, &decoder{})
		require.GreaterOrEqual(t, c.next, int64(2), "a cursor never goes back")
	})
}
