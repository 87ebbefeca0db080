package kafkax

import (
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const topicsPerRequest = 500

// topicSettings returns the named settings of each topic, defaults included, or else why they could not be read.
func (c *Cluster) topicSettings(ctx context.Context, topics, names []string) (map[string]map[string]string, map[string]error) {
	known, failed := map[string]map[string]string{}, map[string]error{}
	for chunk := range slices.Chunk(topics, topicsPerRequest) {
		req := kmsg.NewPtrDescribeConfigsRequest()
		for _, topic := range chunk {
			req.Resources = append(req.Resources, kmsg.DescribeConfigsRequestResource{
				ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic, ConfigNames: names,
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
				continue
			}
			settings := map[string]string{}
			for _, config := range resource.Configs {
				if config.Value != nil {
					settings[config.Name] = *config.Value
				}
			}
			known[resource.ResourceName] = settings
		}
	}
	return known, failed
}
