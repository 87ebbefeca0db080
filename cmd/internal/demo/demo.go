// Package demo is an embedded Kafka cluster with a healthy job and staged
// faults. It is a fake: fkinspect reads it over the wire like any cluster, but
// verdicts are tested on real brokers.
package demo

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// scenes are staged in order on a new cluster.
var scenes = []func(*Cluster, context.Context) error{
	(*Cluster).stageHealthyJob,
	(*Cluster).stageDeadJob,
	(*Cluster).stageHang,
	(*Cluster).stageNewPartition,
	(*Cluster).stageIdlePartition,
	(*Cluster).stageOverloadedJob,
	(*Cluster).stageStandby,
}

// A Cluster is the running demo.
type Cluster struct {
	Addr, StandbyAddr string
	// Flink is the URL of a JobManager.
	Flink string
	// Tries holds command lines, without the address, that show what was staged.
	Tries [][]string

	fake        *kfake.Cluster
	standby     *kfake.Cluster
	client      *kgo.Client
	coordinator *coordinator
	jobManager  *http.Server
}

// Start starts the cluster on a free loopback port, and stages the faults.
func Start(ctx context.Context) (*Cluster, error) {
	fake, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.ClusterID("fkinspect-demo"),
		kfake.BrokerConfigs(map[string]string{"transaction.max.timeout.ms": fmt.Sprint(maxTimeout.Milliseconds())}))
	if err != nil {
		return nil, err
	}
	c := &Cluster{Addr: strings.Join(fake.ListenAddrs(), ","), fake: fake}
	if c.client, err = c.newClient(); err != nil {
		fake.Close()
		return nil, err
	}
	c.coordinator = newCoordinator(fake, c.client)
	for _, stage := range scenes {
		if err := stage(c, ctx); err != nil {
			c.Close()
			return nil, fmt.Errorf("staging the demo: %w", err)
		}
	}
	return c, nil
}

// Close stops the cluster.
func (c *Cluster) Close() {
	if c.jobManager != nil {
		_ = c.jobManager.Close() // it holds nothing
	}
	c.client.Close()
	c.fake.Close()
	if c.standby != nil {
		c.standby.Close()
	}
}

func (c *Cluster) newClient(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append([]kgo.Opt{kgo.SeedBrokers(c.Addr), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0)}, options...)...)
}

// produce writes n records to a partition, and returns the first of them.
func produce(ctx context.Context, client *kgo.Client, topic string, partition int32, n int) (*kgo.Record, error) {
	records := make([]*kgo.Record, n)
	for i := range records {
		records[i] = &kgo.Record{Topic: topic, Partition: partition}
	}
	return records[0], client.ProduceSync(ctx, records...).FirstErr()
}

// commit gives a group these offsets on the partitions of a topic, from 0 up.
func (c *Cluster) commit(ctx context.Context, group, topic string, offsets ...int64) error {
	var all kadm.Offsets
	for partition, offset := range offsets {
		all.AddOffset(topic, int32(partition), offset, -1)
	}
	return kadm.NewClient(c.client).CommitAllOffsets(ctx, group, all)
}
