package kafkax

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

const (
	maxTimeoutSetting     = "transaction.max.timeout.ms"
	idExpirySetting       = "transactional.id.expiration.ms"
	producerExpirySetting = "producer.id.expiration.ms"
)

var readBrokerSettings = task{"read " + maxTimeoutSetting, "DescribeConfigs on the cluster"}

// readAroundPrefixes reads what the ids of the queried prefixes point to.
func (s *scan) readAroundPrefixes(ctx context.Context) {
	if len(s.snapshot.Prefixes)+len(s.snapshot.IDs) == 0 || s.snapshot.Everything {
		return
	}
	if len(s.snapshot.MissingPrefixes()) > 0 {
		s.snapshot.Census.Others = s.layout.prefixes(ctx)
	}

	producers := map[int64]bool{}
	var elsewhere []inspect.Partition
	var onTopics, aborted bool
	for id, entry := range s.first.IDs {
		if entry.State == txn.Absent || !s.snapshot.Names(id) {
			continue
		}
		producers[entry.ProducerID], aborted = true, aborted || entry.State == txn.CompleteAbort
		for _, p := range entry.Partitions {
			if slices.Contains(s.snapshot.Topics, p.Topic) {
				onTopics = true
			} else {
				elsewhere = append(elsewhere, p)
			}
		}
	}
	s.readUnnamedTopics(ctx, elsewhere)
	if deploy := s.snapshot.Deploy; deploy != nil && len(s.snapshot.Topics) > 0 && len(producers) > 0 && (aborted || deploy.Upgrade && !onTopics) {
		s.readLastWrites(ctx, s.snapshot.Topics, producers)
	} else if s.snapshot.AbortTimes && aborted {
		// A log may name no topic. The sink's open transactions then show where it writes.
		s.readLastWrites(ctx, slices.AppendSeq(slices.Clone(s.snapshot.Topics), maps.Keys(inspect.ByTopic(elsewhere))), producers)
	}
}

// readUnnamedTopics reads partitions that the prefixes write and the user did
// not name. They show records arriving, but need not be readable.
func (s *scan) readUnnamedTopics(ctx context.Context, partitions []inspect.Partition) {
	if len(partitions) == 0 {
		return
	}
	more, err := s.cluster.Layout(ctx, slices.Collect(maps.Keys(inspect.ByTopic(partitions))))
	if err != nil {
		s.gaps.failBroker(describeTopic, s.cluster.seed, err)
		return
	}
	maps.Copy(s.layout.Topics, more.Topics)
	slices.SortFunc(partitions, inspect.Partition.Compare)
	s.readPartitions(ctx, slices.Compact(partitions), &s.optional)
}

func (s *scan) readLastWrites(ctx context.Context, topics []string, producers map[int64]bool) {
	partitions := s.layout.Partitions(topics)
	last := map[int64]time.Time{}
	read := s.layout.eachProducer(ctx, partitions, &s.gaps, func(_ inspect.Partition, producer producerState) {
		if at := time.UnixMilli(producer.LastTimestamp); producers[producer.ProducerID] && at.After(last[producer.ProducerID]) {
			last[producer.ProducerID] = at
		}
	})
	if len(read) == len(partitions) && len(read) > 0 {
		s.snapshot.LastWrites = last
	}
}

// readBrokerLimits reads each broker's own settings, as they may differ. They
// are optional, unless the user gave a timeout to be checked against them.
func (s *scan) readBrokerLimits(ctx context.Context) {
	gaps := &gapLog{}
	if deploy := s.snapshot.Deploy; deploy != nil && deploy.Timeout > 0 {
		gaps = &s.gaps
	}
	limits := onEach(s.layout.Brokers, func(b *Broker) txn.BrokerLimits {
		limits, err := b.limits(ctx, s.layout.nodeIDs[b])
		if err != nil {
			gaps.failBroker(readBrokerSettings, b, err)
		}
		return limits
	})
	for _, b := range s.layout.Brokers {
		s.snapshot.Brokers = append(s.snapshot.Brokers, limits[b])
	}
}

func (b *Broker) limits(ctx context.Context, nodeID int32) (txn.BrokerLimits, error) {
	limits := txn.BrokerLimits{Addr: b.Addr}
	targets := map[string]*time.Duration{
		maxTimeoutSetting: &limits.MaxTimeout, idExpirySetting: &limits.IDExpiry, producerExpirySetting: &limits.ProducerExpiry,
	}
	req := kmsg.NewPtrDescribeConfigsRequest()
	req.Resources = []kmsg.DescribeConfigsRequestResource{{
		ResourceType: kmsg.ConfigResourceTypeBroker, ResourceName: strconv.Itoa(int(nodeID)),
		ConfigNames: slices.Collect(maps.Keys(targets)),
	}}
	resp, err := req.RequestWith(ctx, b)
	if err != nil {
		return limits, err
	}
	for _, resource := range resp.Resources {
		err = errors.Join(err, kerr.ErrorForCode(resource.ErrorCode))
		for _, setting := range resource.Configs {
			if target := targets[setting.Name]; target != nil && setting.Value != nil {
				*target, _ = time.ParseDuration(*setting.Value + "ms") // one that does not parse stays unknown
			}
		}
	}
	if err == nil && limits.MaxTimeout == 0 {
		err = errUnsupported
	}
	return limits, err
}
