package kafkatest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Topic creates a topic with a name of its own, and waits until it has leaders.
// Each setting is "name=value".
func (c *Cluster) Topic(tb testing.TB, partitions int32, settings ...string) string {
	tb.Helper()
	topic := kmsg.NewCreateTopicsRequestTopic()
	topic.NumPartitions, topic.ReplicationFactor = partitions, -1
	return c.create(tb, topic, settings)
}

// NamedTopic creates a topic whose name matters, and waits until it has leaders.
func (c *Cluster) NamedTopic(tb testing.TB, name string, partitions int32) {
	tb.Helper()
	c.create(tb, kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: partitions, ReplicationFactor: -1}, nil)
}

// TopicOn creates a topic with one partition for each list of replicas.
func (c *Cluster) TopicOn(tb testing.TB, replicas ...[]int32) string {
	tb.Helper()
	topic := kmsg.NewCreateTopicsRequestTopic()
	topic.NumPartitions, topic.ReplicationFactor = -1, -1
	for i, brokers := range replicas {
		topic.ReplicaAssignment = append(topic.ReplicaAssignment,
			kmsg.CreateTopicsRequestTopicReplicaAssignment{Partition: int32(i), Replicas: brokers})
	}
	return c.create(tb, topic, nil)
}

func (c *Cluster) create(tb testing.TB, topic kmsg.CreateTopicsRequestTopic, settings []string) string {
	tb.Helper()
	topic.Topic = cmp.Or(topic.Topic, Name("topic"))
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: name, Value: &value})
	}
	req := kmsg.NewPtrCreateTopicsRequest()
	req.Topics = append(req.Topics, topic)
	resp, err := req.RequestWith(tb.Context(), c.Client)
	require.NoError(tb, err)
	require.NoError(tb, kerr.ErrorForCode(resp.Topics[0].ErrorCode))
	c.AwaitLeaders(tb, topic.Topic)
	return topic.Topic
}

// AwaitLeaders waits until a leader answers for every partition of the topic.
func (c *Cluster) AwaitLeaders(tb testing.TB, topic string) {
	tb.Helper()
	Await(tb, "the leaders of "+topic, func() error {
		ends, err := c.Admin.ListEndOffsets(tb.Context(), topic)
		if err == nil && len(ends[topic]) == 0 {
			return fmt.Errorf("%s has no partitions yet", topic)
		}
		return errors.Join(err, ends.Error())
	})
}

// DeleteTopics deletes topics, and waits until the brokers no longer list them.
func (c *Cluster) DeleteTopics(tb testing.TB, topics ...string) {
	tb.Helper()
	deleted, err := c.Admin.DeleteTopics(tb.Context(), topics...)
	require.NoError(tb, errors.Join(err, deleted.Error()))
	Await(tb, "the topics to go", func() error {
		left, err := c.Admin.ListTopics(tb.Context())
		if err == nil && slices.ContainsFunc(topics, left.Has) {
			return errors.New("one is still listed")
		}
		return err
	})
}

// SetTopic changes one of a topic's settings, and waits until the brokers report it.
func (c *Cluster) SetTopic(tb testing.TB, topic, name, value string) {
	tb.Helper()
	altered, err := c.Admin.AlterTopicConfigs(tb.Context(), []kadm.AlterConfig{{Name: name, Value: &value}}, topic)
	require.NoError(tb, err)
	require.NoError(tb, altered[0].Err)
	Await(tb, name+" to change", func() error {
		described, err := c.Admin.DescribeTopicConfigs(tb.Context(), topic)
		if err != nil {
			return err
		}
		for _, setting := range described[0].Configs {
			if setting.Key == name && setting.MaybeValue() == value {
				return nil
			}
		}
		return errors.New("unchanged")
	})
}

// Produce writes n records outside any transaction.
func (c *Cluster) Produce(tb testing.TB, topic string, partition int32, n int) {
	tb.Helper()
	records := make([]*kgo.Record, n)
	for i := range records {
		records[i] = &kgo.Record{Topic: topic, Partition: partition, Value: fmt.Append(nil, i)}
	}
	require.NoError(tb, c.Client.ProduceSync(tb.Context(), records...).FirstErr())
}

// Commit commits an offset as Flink does, for a group without members.
func (c *Cluster) Commit(tb testing.TB, group, topic string, partition int32, offset int64) {
	tb.Helper()
	var offsets kadm.Offsets
	offsets.AddOffset(topic, partition, offset, -1)
	Await(tb, "the commit of "+group, func() error { return c.Admin.CommitAllOffsets(tb.Context(), group, offsets) })
}

// Trim deletes the records before an offset, as retention does.
func (c *Cluster) Trim(tb testing.TB, topic string, partition int32, offset int64) {
	tb.Helper()
	var offsets kadm.Offsets
	offsets.AddOffset(topic, partition, offset, -1)
	deleted, err := c.Admin.DeleteRecords(tb.Context(), offsets)
	require.NoError(tb, err)
	require.NoError(tb, deleted.Error())
}
