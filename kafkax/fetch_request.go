package kafkax

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect"
)

// A fetchRequest is a Fetch that never waits, and the cursor behind each of its partitions.
type fetchRequest struct {
	*kmsg.FetchRequest
	asked   map[inspect.Partition]*cursor
	riders  map[*cursor][]*cursor
	topicAt map[string]int
	answer  *kmsg.FetchResponse
}

func newFetchRequest(level isolation) *fetchRequest {
	req := kmsg.NewPtrFetchRequest()
	req.MaxWaitMillis, req.MinBytes = 0, 0
	req.IsolationLevel = int8(level)
	req.SessionEpoch = -1 // a session would take a slot in the broker's cache from a real consumer
	return &fetchRequest{FetchRequest: req, asked: map[inspect.Partition]*cursor{}, riders: map[*cursor][]*cursor{}, topicAt: map[string]int{}}
}

func (r *fetchRequest) add(c *cursor, riders []*cursor, leaderEpoch int32) {
	r.asked[c.Partition] = c
	if len(riders) > 0 {
		r.riders[c] = riders
	}
	if _, listed := r.topicAt[c.Topic]; !listed {
		r.topicAt[c.Topic] = len(r.Topics)
		r.Topics = append(r.Topics, kmsg.FetchRequestTopic{Topic: c.Topic})
	}
	row := kmsg.NewFetchRequestTopicPartition()
	row.Partition, row.CurrentLeaderEpoch = c.Number, leaderEpoch
	row.FetchOffset, row.PartitionMaxBytes = c.next, c.allowance()
	topic := &r.Topics[r.topicAt[c.Topic]]
	topic.Partitions = append(topic.Partitions, row)
}
