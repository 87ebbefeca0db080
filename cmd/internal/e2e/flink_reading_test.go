package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/kafkax/kafkatest"
)

// asking returns a command line with the flags that name a job.
func asking(job *kafkatest.RunningJob, args ...string) []string {
	return slices.Concat(args, []string{"--flink", job.Flink.URL, "--job", job.ID})
}

// settled repeats a command until it has one finding of the check, as sure as this, and no gap.
func (s *stage) settled(check string, confidence inspect.Confidence, args ...string) (f inspect.Finding) {
	s.Helper()
	kafkatest.Await(s, fmt.Sprint("a ", confidence, " ", check), func() error {
		r := report(s.T, s.kafka, args...)
		if all := r.of(check); len(all) == 1 && all[0].Confidence == confidence && len(r.Gaps) == 0 {
			f = all[0]
			return nil
		}
		return fmt.Errorf("%s", r)
	})
	return f
}

func TestFlinkSettlesAnEmptyPartition(t *testing.T) {
	kafkatest.EachFlink(t, func(t *testing.T, version kafkatest.FlinkVersion) {
		s := newStage(t, version, nil)
		topic := s.fed(1, evenly(1))
		stalled := s.window(topic, kafkatest.Job{})
		cured := s.window(topic, kafkatest.Job{Params: map[string]any{"IdleMillis": 500}})
		stalled.AwaitCheckpoints(1)
		ask := []string{"watermark", "--topic", topic, "--observe", "2s"}
		s.settled("watermark-empty", inspect.Suspected, ask...)

		f := s.settled("watermark-empty", inspect.Confirmed, asking(stalled, ask...)...)
		assert.Equal(t, inspect.Warning, f.Severity)
		assert.Equal(t, stalled.ID, f.Subject.JobID)
		assert.Empty(t, s.kafka.ReadCommitted(t, stalled.Topic), "no window has fired")

		kafkatest.Await(t, "a window to fire", func() error {
			if len(s.kafka.ReadCommitted(t, cured.Topic)) == 0 {
				return fmt.Errorf("%s is empty", cured.Topic)
			}
			return nil
		})
		assert.Equal(t, inspect.Info, s.settled("watermark-empty", inspect.Confirmed, asking(cured, ask...)...).Severity)

		other := s.fed(1, evenly(2))
		r := report(t, s.kafka, asking(cured, "watermark", "--topic", other, "--observe", "0")...)
		require.Len(t, r.Gaps, 1, r)
		assert.Contains(t, r.Gaps[0].Detail, "reads none of these partitions")
	})
}

func TestFlinkSettlesAnUndiscoveredPartition(t *testing.T) {
	kafkatest.EachFlink(t, func(t *testing.T, version kafkatest.FlinkVersion) {
		s := newStage(t, version, nil)
		topic, group := s.kafka.Topic(t, 1), kafkatest.Name("group")
		s.feed(topic, 1, evenly(1))
		source := kafkatest.Source{Topics: []string{topic}, Group: group, Discovery: time.Hour}
		blind := s.start(source.Job())
		kafkatest.Await(t, "the group's first commit", func() error {
			offsets, err := s.kafka.Admin.FetchOffsets(t.Context(), group)
			if _, committed := offsets.Lookup(topic, 0); err == nil && !committed {
				return fmt.Errorf("%s has none", group)
			}
			return err
		})

		_, err := s.kafka.Admin.CreatePartitions(t.Context(), 1, topic)
		require.NoError(t, err)
		kafkatest.Await(t, "a record in the new partition", func() error {
			s.kafka.Client.ForceMetadataRefresh()
			return s.kafka.Client.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Partition: 1, Value: []byte("new"), Timestamp: time.Now().Add(-time.Hour)}).FirstErr()
		})
		ask := []string{"partitions", "--group", group, "--observe", "0"}
		s.settled("partition-undiscovered", inspect.Suspected, ask...)
		assert.Equal(t, blind.ID, s.settled("partition-undiscovered", inspect.Confirmed, asking(blind, ask...)...).Subject.JobID)

		r := report(t, s.kafka, asking(blind.Cancel(), ask...)...)
		assert.Equal(t, inspect.Suspected, r.of("partition-undiscovered")[0].Confidence, r)
		assert.Len(t, r.Gaps, 1, "a job that has ended cannot say what it reads")

		// Its successor has the partition, and has not committed yet.
		successor := source.Job()
		successor.Interval = 24 * time.Hour
		sighted := s.start(successor)
		kafkatest.Await(t, "the finding to clear", func() error {
			if r := report(t, s.kafka, asking(sighted, ask...)...); len(r.of("partition-undiscovered"))+len(r.Gaps) > 0 {
				return fmt.Errorf("%s", r)
			}
			return nil
		})
		s.settled("partition-undiscovered", inspect.Suspected, ask...)
	})
}
