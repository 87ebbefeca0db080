package kafkax

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect"
)

// Kafka's internal topics.
const (
	offsetsTopic  = "__consumer_offsets"
	txnStateTopic = "__transaction_state"
)

var (
	describeTopic = task{"see the topic", "Describe on the topic"}
	errNoLeader   = errors.New("no broker leads it; one may be down")
)

// A Layout says which brokers there are, and which one leads each partition.
type Layout struct {
	ClusterID string
	Brokers   []*Broker
	Topics    map[string]Topic

	nodeIDs map[*Broker]int32
}

// A Topic is one topic of a Layout.
type Topic struct {
	ID      [16]byte
	Leaders []Leader // by partition number
	Err     error    // why a topic that was asked for by name has no leaders
}

// A Leader is a broker's tenure of a partition. Broker is nil if there is no leader.
type Leader struct {
	Broker *Broker
	Epoch  int32
}

// Layout reads the layout of the named topics, or of all topics if names is nil.
func (c *Cluster) Layout(ctx context.Context, names []string) (*Layout, error) {
	req := kmsg.NewPtrMetadataRequest()
	req.AllowAutoTopicCreation = false
	if names != nil {
		req.Topics = make([]kmsg.MetadataRequestTopic, len(names))
		for i := range names {
			req.Topics[i].Topic = &names[i]
		}
	}
	resp, err := req.RequestWith(ctx, c.seed)
	if err != nil {
		return nil, fmt.Errorf("cannot read the topics from %s: %w", c.seed.Addr, err)
	}
	if err := c.awaitAdvertised(ctx); err != nil {
		return nil, err
	}

	layout := &Layout{Topics: make(map[string]Topic, len(resp.Topics)), nodeIDs: map[*Broker]int32{}}
	if resp.ClusterID != nil {
		layout.ClusterID = *resp.ClusterID
	}
	byID := map[int32]*Broker{}
	for _, b := range resp.Brokers {
		byID[b.NodeID] = c.broker(addrOf(b))
		layout.nodeIDs[byID[b.NodeID]] = b.NodeID
	}
	layout.Brokers = slices.SortedFunc(maps.Values(byID), func(a, b *Broker) int { return cmp.Compare(a.Addr, b.Addr) })

	for _, t := range resp.Topics {
		if t.Topic == nil {
			continue
		}
		slices.SortFunc(t.Partitions, func(a, b kmsg.MetadataResponseTopicPartition) int {
			return cmp.Compare(a.Partition, b.Partition)
		})
		topic := Topic{ID: t.TopicID, Err: kerr.ErrorForCode(t.ErrorCode), Leaders: make([]Leader, len(t.Partitions))}
		for i, p := range t.Partitions {
			topic.Leaders[i] = Leader{Broker: byID[p.Leader], Epoch: p.LeaderEpoch}
		}
		layout.Topics[*t.Topic] = topic
	}
	return layout, nil
}

// Leader returns a partition's leader, or the zero Leader if the layout lacks the partition.
func (l *Layout) Leader(p inspect.Partition) Leader {
	if leaders := l.Topics[p.Topic].Leaders; p.Number >= 0 && int(p.Number) < len(leaders) {
		return leaders[p.Number]
	}
	return Leader{}
}

// Partitions lists the partitions of these topics, in order.
func (l *Layout) Partitions(topics []string) []inspect.Partition {
	var partitions []inspect.Partition
	for _, name := range inspect.Distinct(topics) {
		for number := range l.Topics[name].Leaders {
			partitions = append(partitions, inspect.Partition{Topic: name, Number: int32(number)})
		}
	}
	return partitions
}

// requireTopics checks the topics that the user named. One that does not exist
// is an error that gives the nearest names; one that is denied is a gap, unless all are.
func (c *Cluster) requireTopics(ctx context.Context, layout *Layout, names []string, gaps *gapLog) error {
	if len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return reasonFor(layout.Topics[name].Err) != inspect.Denied }) {
		return lockedOut("Describe on topic " + inspect.Some(names, 5))
	}
	for _, name := range names {
		err := layout.Topics[name].Err
		if isAny(err, kerr.UnknownTopicOrPartition, kerr.InvalidTopicException) {
			unknown := &inspect.UnknownNameError{Kind: "topic", Name: name}
			if all, err := c.Layout(ctx, nil); err == nil {
				unknown.Known = slices.Collect(maps.Keys(all.Topics))
			}
			return unknown
		}
		if err != nil {
			gaps.fail(describeTopic, "topic", name, err)
		}
	}
	return nil
}

// lacks reports whether a topic that was asked for by name does not exist. A hidden one may.
func (l *Layout) lacks(topic string) bool {
	return isAny(l.Topics[topic].Err, kerr.UnknownTopicOrPartition)
}

// noteLeaderless logs a gap for each partition of an internal topic that has no leader to coordinate these things.
func (l *Layout) noteLeaderless(topic, things string, gaps *gapLog) {
	for _, p := range l.Partitions([]string{topic}) {
		if l.Leader(p).Broker == nil {
			gaps.fail(task{what: "read the " + things + " that it coordinates"}, "partition", p.String(), errNoLeader)
		}
	}
}
