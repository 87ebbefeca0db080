package kafkax

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect/partitions"
)

const topicsPerRequest = 500

var readRetention = task{"tell when retention deletes unread records", "DescribeConfigs on the topic"}

// retention returns the retention of each topic, or else why it could not be read.
func (c *Cluster) retention(ctx context.Context, topics []string) (map[string]partitions.Retention, map[string]error) {
	known, failed := map[string]partitions.Retention{}, map[string]error{}
	for chunk := range slices.Chunk(topics, topicsPerRequest) {
		req := kmsg.NewPtrDescribeConfigsRequest()
		for _, topic := range chunk {
			req.Resources = append(req.Resources, kmsg.DescribeConfigsRequestResource{
				ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic,
				ConfigNames: []string{"cleanup.policy", "retention.ms", "retention.bytes"},
			})
		}
		resp, err := req.RequestWith(ctx, c.seed)
		if err != nil {
			for _, topic := range chunk {
				failed[topic] = err
			}
			continue
		}
		for _, resource := range resp.Resources {
			if err := kerr.ErrorForCode(resource.ErrorCode); err != nil {
				failed[resource.ResourceName] = err
			} else {
				known[resource.ResourceName] = retentionOf(resource.Configs)
			}
		}
	}
	return known, failed
}

func retentionOf(configs []kmsg.DescribeConfigsResponseResourceConfig) partitions.Retention {
	var retention partitions.Retention
	for _, config := range configs {
		if config.Value == nil {
			continue
		}
		limit, _ := strconv.ParseInt(*config.Value, 10, 64) // no limit is -1, or the highest long
		switch {
		case config.Name == "cleanup.policy" && !strings.Contains(*config.Value, "delete"):
			return partitions.Retention{}
		case config.Name == "retention.ms" && limit >= 0 && limit < math.MaxInt64/int64(time.Millisecond):
			retention.Age = time.Duration(max(1, limit)) * time.Millisecond
		case config.Name == "retention.bytes" && limit >= 0:
			retention.Bytes = max(1, limit)
		}
	}
	return retention
}
