package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/mirror"
	"example.com/fkinspect/kafkax"
	"example.com/fkinspect/kafkax/kafkatest"
)

const mirroredPartitions = 3

// A JVM costs more than any topic, so the whole table runs under one MirrorMaker.
func TestMirrorAgainstSequenceNumbers(t *testing.T) {
	kafkatest.EachVersion(t, func(t *testing.T, version kafkatest.Version) {
		if kafkatest.SkipIfAttached(t); version == kafkatest.Kafka3 {
			skipUnlessFull(t)
		}
		random := rand.New(rand.NewPCG(8, uint64(version[0])))
		s := &mirrorStage{primary: kafkatest.Shared(t, version), standby: kafkatest.SharedStandby(t, version), situations: situations(random)}
		s.suffix = strings.ReplaceAll(kafkatest.Name(""), ".", "")
		flows := s.createTopics(t)

		s.each(func(in *situation) func(*mirrored) { return in.first })
		maker := kafkatest.StartMirror(t, s.primary, s.standby, flows...)
		s.awaitCopies(t, mirrorFlows...)
		s.awaitFlushes(t)
		maker.Kill()

		s.interfere(t)
		s.each(func(in *situation) func(*mirrored) { return in.between })
		t.Run("while the mirror is down", func(t *testing.T) {
			failing := s.report(t).failingByTopic()
			for _, in := range s.situations {
				if in.truth >= 0 {
					assert.Equal(t, in.failsBetween, failing[in.topic()], in.name)
				}
			}
		})

		maker.Start(t)
		s.awaitCopies(t, stockFlow, identityFlow, exactlyOnceFlow)
		s.awaitSyncs(t)
		for task := range 2 * mirroredPartitions {
			awaitRecord(t, s.standby, "mm2-status."+s.alias(cutShortFlow)+".internal", fmt.Sprint("MirrorSourceConnector-", task), "FAILED")
		}
		maker.Kill()
		s.each(func(in *situation) func(*mirrored) { return in.last })

		t.Run("lag", func(t *testing.T) { s.assertLags(t, s.report(t), false) })
		t.Run("failed task", s.assertFailedTask)
		t.Run("start offsets", func(t *testing.T) { s.assertStarts(t, random, true) })
		t.Run("start offsets, primary down", func(t *testing.T) { s.assertStarts(t, random, false) })

		s.deleteOwnTopics(t)
		t.Run("lag, by records alone", func(t *testing.T) {
			for _, flow := range mirrorFlows {
				s.assertLags(t, s.report(t, flow), true)
			}
		})
	})
}

// report checks every situation with nothing but the topics' names, or those of one flow with its naming spelt out.
func (s *mirrorStage) report(t *testing.T, only ...*mirrorFlow) result {
	t.Helper()
	args := []string{"mirror", "--target", s.standby.Addr, "--max-lag", "24h", "--observe", "0", "--timeout", "2m"}
	for _, in := range s.situations {
		if len(only) == 0 || only[0] == in.flow {
			args = append(args, "--topic", in.topic())
		}
	}
	for _, flow := range only {
		if args = append(args, "--source-alias", s.alias(flow)); flow.prefix != "" {
			args = append(args, "--separator", strings.TrimPrefix(flow.prefix, flow.alias))
		}
	}
	return report(t, s.primary, args...)
}

func (s *mirrorStage) assertLags(t *testing.T, r result, bare bool) {
	t.Helper()
	assert.Empty(t, r.Gaps)
	for _, in := range s.situations {
		if bare && !slices.ContainsFunc(r.Mirror, func(row mirror.Row) bool { return row.Topic == in.topic() }) {
			continue
		}
		want, fails := in.want, in.fails
		if bare {
			want = in.bare
		}
		if bare && strings.HasPrefix(in.name, "retention") {
			fails = nil // only the syncs remember that hole
		}
		if in.truth >= 0 {
			assert.Equal(t, fails, r.failingByTopic()[in.topic()], in.name)
		}
		for _, m := range in.partitions {
			row, truth := r.mirrorRow(t, m.Partition), m.missing()
			if in.truth >= 0 {
				require.Equal(t, in.truth, truth, "staging %s", in.name)
				assert.Equal(t, want, row.Exactness, in.name)
			}
			if strings.HasPrefix(in.name, "standby trimmed") {
				truth = 0 // those were copied
			}
			assert.Equal(t, m.target, row.TargetTopic, in.name)
			assertLag(t, row, truth, want, in.name)
			if m.Number == 0 && row.Lag != nil {
				t.Logf("%-34s truth %4d  %s %d", in.name, truth, row.Exactness, *row.Lag)
			}
		}
	}
}

func assertLag(t *testing.T, row mirror.Row, truth int64, want inspect.Exactness, name string) {
	t.Helper()
	switch row.Exactness {
	case inspect.Exact:
		assert.Equal(t, truth, *row.Lag, name)
		assert.True(t, truth > 0 || *row.LagSeconds == 0, name)
	case inspect.AtMost:
		assert.GreaterOrEqual(t, *row.Lag, truth, name)
	default:
		assert.Equal(t, inspect.Unknown, want, name)
		assert.Nil(t, row.Lag, name)
	}
}

func (s *mirrorStage) assertFailedTask(t *testing.T) {
	r := report(t, s.primary, "mirror", "--target", s.standby.Addr, "--observe", "0", "--topic", s.named("re-copy under way").topic())
	require.Len(t, r.of("mirror-stalled"), 2*mirroredPartitions, r)
	assert.Regexp(t, "InvalidTimestampException|invalid records", r.of("mirror-stalled")[0].Summary)
	assert.Contains(t, r.Conclusion, "Fix first: mirror-stalled")

	r = report(t, s.primary, "mirror", "--target", s.standby.Addr, "--topic", s.named("idle for a year").topic())
	assert.Equal(t, 0, r.exit, "the failed task is another flow's\n%s", r)
	assert.True(t, r.Failover.Ready)
}

// translate translates random offsets of every partition, as a checkpoint with many sources would have them.
func (s *mirrorStage) translate(t *testing.T, random *rand.Rand, primaryUp bool) []mirror.StartOffset {
	t.Helper()
	const offsetsEach = 14
	query := mirror.Query{Checkpoint: &checkpoint.Checkpoint{}}
	for _, in := range s.situations {
		query.Topics = append(query.Topics, in.topic())
		for _, m := range in.partitions {
			records := m.primary.Records(t, m.Topic, m.Number, kgo.ReadUncommitted())
			for i := 0; i < offsetsEach && len(records) > 0; i++ {
				next := records[random.IntN(len(records))].Offset + int64(i%2)
				query.Checkpoint.Offsets = append(query.Checkpoint.Offsets, checkpoint.Offset{Partition: m.Partition, Next: &next, Operator: fmt.Sprint(i)})
			}
		}
	}
	connect := func(c *kafkatest.Cluster) *kafkax.Cluster {
		cluster, err := kafkax.Connect(t.Context(), kafkax.Config{Seeds: []string{c.Addr}, Patience: time.Minute})
		require.NoError(t, err)
		t.Cleanup(cluster.Close)
		return cluster
	}
	var primary *kafkax.Cluster
	if primaryUp {
		primary = connect(s.primary)
	}
	snapshot, gaps, err := connect(s.standby).Mirror(t.Context(), primary, query, nil)
	require.NoError(t, err)
	assert.Empty(t, gaps)
	rows := snapshot.StartOffsets()
	require.Len(t, rows, len(query.Checkpoint.Offsets))
	return rows
}

func (s *mirrorStage) assertStarts(t *testing.T, random *rand.Rand, primaryUp bool) {
	t.Helper()
	rows := s.translate(t, random, primaryUp)
	for _, in := range s.situations {
		var replays []int
		for _, m := range in.partitions {
			committed, copies := m.committed(), m.offsetsOnStandby()
			for _, row := range rows {
				if row.Partition != m.Partition {
					continue
				}
				replays = append(replays, assertStart(t, row, committed, copies))
				ahead := slices.ContainsFunc(committed, func(r *kgo.Record) bool { return r.Offset < *row.SourceOffset && copies[identity(r)] == nil })
				if primaryUp && in.exactStarts {
					assert.Equal(t, !ahead, row.Exactness == inspect.Exact, "%s: offset %d", in.name, *row.SourceOffset)
				}
			}
		}
		if slices.Sort(replays); len(replays) > 0 {
			t.Logf("%-34s %d offsets, replay median %d, max %d", in.name, len(replays), replays[len(replays)/2], slices.Max(replays))
		}
	}
}
