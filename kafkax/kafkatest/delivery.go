package kafkatest

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// ReadCommitted returns the values that a read_committed consumer can read from a topic now.
func (c *Cluster) ReadCommitted(tb testing.TB, topic string) []string {
	tb.Helper()
	topics, err := c.Admin.ListTopics(tb.Context(), topic)
	require.NoError(tb, err)
	var values []string
	for _, p := range topics[topic].Partitions.Sorted() {
		for _, record := range c.Records(tb, topic, p.Partition, kgo.ReadCommitted()) {
			values = append(values, string(record.Value))
		}
	}
	return values
}

// Records returns what a consumer can read from a partition now. That is nothing if it does not exist.
func (c *Cluster) Records(tb testing.TB, topic string, partition int32, level kgo.IsolationLevel) (all []*kgo.Record) {
	tb.Helper()
	topics, err := c.Admin.ListTopics(tb.Context(), topic)
	require.NoError(tb, err)
	p, exists := topics[topic].Partitions[partition]
	if !exists {
		return nil
	}
	c.AwaitLeaders(tb, topic)
	starts, err := c.Admin.ListStartOffsets(tb.Context(), topic)
	require.NoError(tb, err)
	for offset, more := starts[topic][partition].Offset, true; more; {
		fetched := c.fetch(tb, topics[topic].ID, p, offset, level == kgo.ReadCommitted())
		records, next := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{
			Offset: offset, IsolationLevel: level, Topic: topic, Partition: partition,
		}, fetched, kgo.DefaultDecompressor(), nil)
		require.NoError(tb, records.Err)
		all, offset, more = append(all, records.Records...), next, next > offset
	}
	return all
}

func (c *Cluster) fetch(tb testing.TB, id kadm.TopicID, p kadm.PartitionDetail, offset int64, committed bool) *kmsg.FetchResponseTopicPartition {
	tb.Helper()
	partition := kmsg.NewFetchRequestTopicPartition()
	partition.Partition, partition.FetchOffset, partition.PartitionMaxBytes = p.Partition, offset, 1<<20
	req := kmsg.NewPtrFetchRequest()
	if committed {
		req.IsolationLevel = 1
	}
	req.Topics = []kmsg.FetchRequestTopic{{Topic: p.Topic, TopicID: id, Partitions: []kmsg.FetchRequestTopicPartition{partition}}}
	resp, err := req.RequestWith(tb.Context(), c.Client.Broker(int(p.Leader)))
	require.NoError(tb, err)
	require.NoError(tb, kerr.ErrorForCode(resp.ErrorCode))
	return &resp.Topics[0].Partitions[0]
}

// A Delivery compares what a [Job] got through to its readers with the unbroken
// sequences that it generated. A loss shows once a later record is delivered.
type Delivery struct{ Records, Lost, Duplicated int }

// Delivered reads the topic of a [Job].
func (c *Cluster) Delivered(tb testing.TB, topic string) Delivery {
	tb.Helper()
	var d Delivery
	seen, lengths := map[string]bool{}, map[int]int{}
	for _, value := range c.ReadCommitted(tb, topic) {
		var lane, number int
		_, err := fmt.Sscan(value, &lane, &number)
		require.NoError(tb, err)
		seen[value], lengths[lane] = true, max(lengths[lane], number+1)
		d.Records++
	}
	for _, length := range lengths {
		d.Lost += length
	}
	d.Lost, d.Duplicated = d.Lost-len(seen), d.Records-len(seen)
	return d
}
