package kafkatest

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Spread returns n times that are a step apart, the last of them at end.
func Spread(n int, step time.Duration, end time.Time) []time.Time {
	times := make([]time.Time, n)
	for i := range times {
		times[i] = end.Add(-time.Duration(n-1-i) * step).Truncate(time.Millisecond)
	}
	return times
}

// ProduceAt writes a record with each timestamp, outside any transaction.
func (c *Cluster) ProduceAt(tb testing.TB, topic string, partition int32, times ...time.Time) {
	tb.Helper()
	records := make([]*kgo.Record, len(times))
	for i, at := range times {
		records[i] = &kgo.Record{Timestamp: at, Value: []byte("{}")}
	}
	c.Send(tb, topic, partition, records...)
}

// Send writes the records to a partition, outside any transaction.
func (c *Cluster) Send(tb testing.TB, topic string, partition int32, records ...*kgo.Record) {
	tb.Helper()
	for _, record := range records {
		record.Topic, record.Partition = topic, partition
	}
	require.NoError(tb, c.Client.ProduceSync(tb.Context(), records...).FirstErr())
}

// Grow gives more partitions to a topic that has been written, and waits until they can be written too.
func (c *Cluster) Grow(tb testing.TB, topic string, partitions int) {
	tb.Helper()
	grown, err := c.Admin.UpdatePartitions(tb.Context(), partitions, topic)
	require.NoError(tb, err)
	require.NoError(tb, grown.Error())
	Await(tb, "the new partitions", func() error {
		c.Client.ForceMetadataRefresh()
		leader, _, err := c.Client.PartitionLeader(topic, int32(partitions-1))
		if err == nil && leader < 0 {
			return errors.New("the last has no leader")
		}
		return err
	})
	c.AwaitLeaders(tb, topic)
}

// Repeat calls step in the background, some twenty times a second, until the test is over.
func Repeat(tb testing.TB, step func(context.Context) error) {
	tb.Helper()
	ctx := tb.Context()
	var wg sync.WaitGroup
	wg.Go(func() {
		for tick := time.Tick(50 * time.Millisecond); ctx.Err() == nil; <-tick {
			if err := step(ctx); ctx.Err() == nil {
				assert.NoError(tb, err)
			}
		}
	})
	tb.Cleanup(wg.Wait)
}
