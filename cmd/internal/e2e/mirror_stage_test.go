package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/mirror"
	"example.com/fkinspect/kafkax/kafkatest"
)

// A mirrorStage is every situation on one pair of clusters.
type mirrorStage struct {
	primary, standby *kafkatest.Cluster
	situations       []*situation
	suffix           string // keeps the aliases of one run from those of another
}

func (in *situation) topic() string { return in.partitions[0].Topic }

func (s *mirrorStage) alias(flow *mirrorFlow) string { return flow.alias + s.suffix }

func (s *mirrorStage) named(name string) *situation {
	return s.situations[slices.IndexFunc(s.situations, func(in *situation) bool { return in.name == name })]
}

func (s *mirrorStage) createTopics(t *testing.T) (flows []kafkatest.Flow) {
	t.Helper()
	topics := map[*mirrorFlow][]string{}
	for _, in := range s.situations {
		topic := s.primary.Topic(t, mirroredPartitions)
		topics[in.flow] = append(topics[in.flow], topic)
		for number := range int32(mirroredPartitions) {
			in.partitions = append(in.partitions, &mirrored{
				Partition: inspect.Partition{Topic: topic, Number: number}, t: t, primary: s.primary, standby: s.standby,
				target:        strings.Replace(in.flow.prefix, in.flow.alias, s.alias(in.flow), 1) + topic,
				readCommitted: in.flow.readCommitted, uncommitted: map[int64]bool{},
			})
		}
	}
	for _, flow := range mirrorFlows {
		settings := append([]string{
			"primary->standby.topics=" + strings.Join(topics[flow], ","), "primary->standby.emit.checkpoints.enabled=false",
			"refresh.topics.interval.seconds=600", "refresh.groups.interval.seconds=600",
			// A killed worker must leave its group before its successor can work.
			"standby.session.timeout.ms=6000", "standby.heartbeat.interval.ms=1000",
		}, flow.settings...)
		if flow.readCommitted {
			settings = append(settings, "primary.consumer.isolation.level=read_committed")
		}
		flows = append(flows, kafkatest.Flow{Alias: s.alias(flow), Settings: settings})
	}
	return flows
}

func (s *mirrorStage) each(step func(*situation) func(*mirrored)) {
	for _, in := range s.situations {
		for _, m := range in.partitions {
			if step(in) != nil {
				step(in)(m)
			}
		}
	}
}

func (s *mirrorStage) awaitCopies(t *testing.T, flows ...*mirrorFlow) {
	t.Helper()
	for _, in := range s.situations {
		if slices.Contains(flows, in.flow) {
			s.standby.AwaitLeaders(t, in.partitions[0].target)
			for _, m := range in.partitions {
				m.awaitCopy()
			}
		}
	}
}

// awaitFlushes waits until the flow that flushes has, so that its crash repeats nothing.
func (s *mirrorStage) awaitFlushes(t *testing.T) {
	t.Helper()
	for _, in := range s.situations {
		for _, m := range in.partitions {
			if records := m.committed(); in.flow == identityFlow && len(records) > 0 {
				awaitRecord(t, s.standby, "mm2-offsets."+s.alias(in.flow)+".internal",
					m.Topic, fmt.Sprintf(`"partition":%d`, m.Number), fmt.Sprintf(`"offset":%d}`, records[len(records)-1].Offset))
			}
		}
	}
}

// awaitSyncs waits for the one sync that two situations depend on. A burst loses
// some, and so could the kill.
func (s *mirrorStage) awaitSyncs(t *testing.T) {
	t.Helper()
	for _, m := range s.named("identical records, killed").partitions {
		awaitRecord(t, s.primary, "mm2-offset-syncs."+s.alias(stockFlow)+"-dr.internal", m.Topic+"\x00\x00\x00"+string(m.Number))
	}
	for _, m := range s.named("retention overtook the mirror").partitions {
		kafkatest.Await(t, "a sync after the hole", func() error {
			for _, record := range s.standby.Records(t, "mm2-offset-syncs."+s.alias(identityFlow)+".internal", 0, kgo.ReadCommitted()) {
				if p, sync, _ := mirror.ParseSync(record.Key, record.Value); p == m.Partition && sync.Source >= 1500 {
					return nil
				}
			}
			return errors.New("there is none")
		})
	}
}

// interfere changes whole topics while MirrorMaker is down.
func (s *mirrorStage) interfere(t *testing.T) {
	t.Helper()
	recreated := s.named("source recreated").topic()
	_, err := s.primary.Admin.DeleteTopic(t.Context(), recreated)
	require.NoError(t, err)
	kafkatest.Await(t, "the topic to be created again", func() error {
		_, err := s.primary.Admin.CreateTopic(t.Context(), mirroredPartitions, -1, nil, recreated)
		return err
	})
	s.primary.Client.PurgeTopicsFromClient(recreated)
	s.primary.AwaitLeaders(t, recreated)

	s.standby.SetTopic(t, s.named("standby replaces timestamps").partitions[0].target, "message.timestamp.type", "LogAppendTime")
	for _, in := range s.situations {
		if in.flow == cutShortFlow {
			s.standby.SetTopic(t, in.partitions[0].target, "message.timestamp.before.max.ms", fmt.Sprint(time.Hour.Milliseconds()))
		}
	}
}

func (s *mirrorStage) deleteOwnTopics(t *testing.T) {
	t.Helper()
	for _, c := range []*kafkatest.Cluster{s.primary, s.standby} {
		kafkatest.Await(t, "MirrorMaker's own topics to go", func() error {
			topics, err := c.Admin.ListTopics(t.Context())
			own := slices.DeleteFunc(topics.Names(), func(name string) bool {
				return !strings.Contains(name, s.suffix) || !strings.HasSuffix(name, "internal")
			})
			if len(own) > 0 {
				_, err = c.Admin.DeleteTopics(t.Context(), own...)
				return errors.Join(err, errors.New("they are still listed"))
			}
			return err
		})
	}
}
