package demo

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// A feed is a partition's records: evenly spread in time, but for a few stragglers.
type feed struct {
	records    int
	from, till time.Duration // how long ago
}

func (c *Cluster) stageFeeds(ctx context.Context, topic string, feeds ...feed) error {
	if err := c.fake.CreateTopic(topic, int32(len(feeds)), nil); err != nil {
		return err
	}
	now := time.Now()
	var records []*kgo.Record
	for partition, f := range feeds {
		for i := range f.records {
			age := f.from - (f.from-f.till)*time.Duration(i+1)/time.Duration(f.records)
			if i%20 == 10 {
				age += time.Duration(i%7) * time.Second
			}
			records = append(records, &kgo.Record{Topic: topic, Partition: int32(partition), Timestamp: now.Add(-age), Value: []byte("{}")})
		}
	}
	return c.client.ProduceSync(ctx, records...).FirstErr()
}

// stageNewPartition adds a partition that the group has never read.
func (c *Cluster) stageNewPartition(ctx context.Context) error {
	const group, topic = "tracking", "shipments"
	old := feed{records: 900, from: 72 * time.Hour}
	if err := c.stageFeeds(ctx, topic, old, old, old, feed{records: 412, from: 30 * time.Hour}); err != nil {
		return err
	}
	c.Tries = append(c.Tries, []string{"partitions", "--group", group})
	return c.commit(ctx, group, topic, 900, 899, 900)
}

// stageIdlePartition lets one partition of a busy topic go quiet.
func (c *Cluster) stageIdlePartition(ctx context.Context) error {
	const topic = "page-views"
	busy, quiet := feed{records: 600, from: 10 * time.Minute}, feed{records: 600, from: 52 * time.Minute, till: 42 * time.Minute}
	c.Tries = append(c.Tries, []string{"watermark", "--topic", topic})
	return c.stageFeeds(ctx, topic, busy, busy, busy, busy, quiet, busy)
}
