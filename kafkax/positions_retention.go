package kafkax

import (
	"context"
	"math"
	"strconv"
	"strings"
	"time"

	"example.com/fkinspect/inspect/partitions"
)

var readRetention = task{"tell when retention deletes unread records", "DescribeConfigs on the topic"}

// retention returns the retention of each topic, or else why it could not be read.
func (c *Cluster) retention(ctx context.Context, topics []string) (map[string]partitions.Retention, map[string]error) {
	all, failed := c.topicSettings(ctx, topics, []string{"cleanup.policy", "retention.ms", "retention.bytes"})
	known := make(map[string]partitions.Retention, len(all))
	for topic, settings := range all {
		known[topic] = retentionOf(settings)
	}
	return known, failed
}

func retentionOf(settings map[string]string) partitions.Retention {
	var retention partitions.Retention
	for name, value := range settings {
		limit, _ := strconv.ParseInt(value, 10, 64) // no limit is -1, or the highest long
		switch {
		case name == "cleanup.policy" && !strings.Contains(value, "delete"):
			return partitions.Retention{}
		case name == "retention.ms" && limit >= 0 && limit < math.MaxInt64/int64(time.Millisecond):
			retention.Age = time.Duration(max(1, limit)) * time.Millisecond
		case name == "retention.bytes" && limit >= 0:
			retention.Bytes = max(1, limit)
		}
	}
	return retention
}
