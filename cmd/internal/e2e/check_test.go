package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"mvdan.cc/sh/v3/shell"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/chain"
	"example.com/fkinspect/kafkax/kafkatest"
)

// causesOf returns the first finding of each link from a root cause down to a group's being blocked.
func (r result) causesOf(group string) (path []inspect.Finding) {
	for _, c := range r.Chains {
		for i, link := range c.Links {
			if link.Check != "partition-blocked" || !slices.ContainsFunc(link.Findings, func(n int) bool { return r.Findings[n].Subject.Group == group }) {
				continue
			}
			for at := &i; at != nil; at = c.Links[*at].Cause {
				path = slices.Insert(path, 0, r.Findings[c.Links[*at].Findings[0]])
			}
			return path
		}
	}
	return nil
}

func TestAnOverloadedOperatorLeadsTheChainThatBlocksAGroup(t *testing.T) {
	kafkatest.EachFlink(t, func(t *testing.T, version kafkatest.FlinkVersion) {
		s := newStage(t, version, nil)
		// Each record closes a window, so the sink has something to write however slowly they pass.
		began := time.Now().Add(-48 * time.Hour)
		input := s.fed(20, func(n int, r *kgo.Record) { bulky(n, r); r.Timestamp = began.Add(time.Duration(n) * time.Second) })
		job := s.window(input, kafkatest.Job{
			Parallelism: 2, Params: map[string]any{"DelayMillis": 200}, Config: map[string]string{"execution.checkpointing.timeout": "3 s"},
		})
		healthy := s.start(kafkatest.Job{Rate: 5})
		job.Await("three expiries", func(s kafkatest.JobStatus) bool { return s.Failed >= 3 })

		billing := kafkatest.Name("billing")
		config := writeFile(t, "fkinspect.yaml", `
jobs:
  - {flink: %[1]q, job: %s, prefix: %s}
  - {flink: %[1]q, job: %[4]s, prefix: %s}
  - {job: billing, group: %s}
`, s.flink.URL, job.ID, job.Prefix, healthy.ID, healthy.Prefix, billing)

		var r result
		var path []inspect.Finding
		want := []string{"job-backpressure", "job-checkpoint-failing", "txn-overdue", "partition-blocked"}
		kafkatest.Await(t, "the first window's transaction to age", func() error {
			stable, err := s.kafka.Admin.ListCommittedOffsets(t.Context(), job.Topic)
			require.NoError(t, err)
			s.kafka.Commit(t, billing, job.Topic, 0, stable[job.Topic][0].Offset)

			r = report(t, s.kafka, "check", "--config", config, "--max-age", "10s", "--observe", "0")
			path = r.causesOf(billing)
			var checks []string
			for _, f := range path {
				checks = append(checks, f.Check)
			}
			if !slices.Equal(checks, want) {
				return fmt.Errorf("the chain is %v; the findings are %+v", checks, r.about(job.ID, job.Prefix, billing))
			}
			return nil
		})
		assert.Equal(t, 1, r.exit)
		assert.Equal(t, "enrich", path[0].Subject.Operator)
		assert.Equal(t, "enrich", r.about(job.ID, job.Prefix, billing)[0].Subject.Operator, "the root cause comes first")
		assert.Equal(t, job.Prefix, path[2].Subject.Prefix)
		assert.Equal(t, []string{billing}, path[2].BlockedGroups)
		assert.Contains(t, path[2].NextCommand, "job --job "+job.ID+" --flink "+s.flink.URL)

		// Its own threshold: a loaded machine can delay a checkpoint past --max-age.
		r = report(t, s.kafka, "check", "--config", config, "--observe", "0")
		for _, f := range r.about(healthy.ID, healthy.Prefix, healthy.Topic) {
			assert.False(t, f.Fails, "the healthy job has %+v", f)
		}
	})
}

// By default Flink tolerates no failed checkpoint, so the restarts are an effect too.
func TestFailedCheckpointsLeadTheRestartsThatTheyCause(t *testing.T) {
	skipUnlessFull(t)
	kafkatest.EachFlink(t, func(t *testing.T, version kafkatest.FlinkVersion) {
		s := newStage(t, version, nil)
		job := s.start(kafkatest.Job{
			FailCheckpoints: [2]int64{1, kafkatest.Forever}, Config: map[string]string{"execution.checkpointing.tolerable-failed-checkpoints": "0"},
		})
		job.Await("three restarts", func(s kafkatest.JobStatus) bool { return s.Restarts >= 3 })

		r := report(t, s.kafka, "check", "--observe", "0", "--config", writeFile(t, "fkinspect.yaml", "jobs: {flink: %q, job: %s}", s.flink.URL, job.ID))
		i := slices.IndexFunc(r.Chains, func(c chain.Chain) bool { return r.Findings[c.Links[0].Findings[0]].Subject.JobID == job.ID })
		require.NotEqual(t, -1, i, r.about(job.ID))
		assert.Equal(t, "job-checkpoint-failing", r.Chains[i].Links[0].Check)
		assert.Equal(t, "job-restart-loop", r.Chains[i].Links[1].Check)
	})
}

func TestCheckFindsWhatTxnAndPartitionsFind(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic, group := c.Topic(t, 3), kafkatest.Name("billing")
		c.Produce(t, topic, 0, 5)
		c.Produce(t, topic, 1, 7)
		c.Writer(t, kafkatest.Name("hung")).Hang(topic, 1, 3)
		c.Writer(t, kafkatest.Name("healthy")).Write(topic, 2, 2)
		for partition, offset := range []int64{2, 7, 0} {
			c.Commit(t, group, topic, int32(partition), offset)
		}

		whole := report(t, c, "check", "--observe", "0", "--config", writeFile(t, "fkinspect.yaml", "jobs: {group: %s}", group))
		groups := report(t, c, "partitions", "--observe", "0", "--group", group)
		hang, blocked := report(t, c, "txn", "--observe", "0", "--topic", topic).only(t, "txn-hanging"), groups.only(t, "partition-blocked")
		assert.Equal(t, []inspect.Finding{hang, blocked}, whole.about(topic))
		assert.Equal(t, []inspect.Finding{hang, blocked}, whole.causesOf(group))

		var lags []int64
		for _, row := range whole.Partitions {
			if row.Group == group {
				lags = append(lags, *row.Lag)
			}
		}
		assert.Equal(t, []int64{3, 0, 0}, lags)
	})
}

func TestNamesFromARealClusterStayText(t *testing.T) {
	t.Parallel()
	c := kafkatest.Shared(t, kafkatest.Kafka4)
	hostile := kafkatest.Name("<script>\"'$(id)!!\n\x1b[2J")
	topic := c.Topic(t, 1)
	c.Commit(t, hostile, topic, 0, 0)
	w := c.Writer(t, hostile+"-0-1").Write(topic, 0, 1)
	defer w.Abort()

	flags := []string{"check", "--observe", "0", "--max-age", "1ms"}
	for format, escaped := range map[string]string{
		"table": "<script>", "json": `\u003cscript\u003e`, "junit": "&lt;script&gt;", "html": "&lt;script&gt;", "prometheus": `prefix="<script>\"`,
	} {
		out := run(t, slices.Concat(flags, []string{"-b", c.Addr, "-o", format})...).stdout
		assert.Contains(t, out, escaped, format)
		assert.NotContains(t, out, "\x1b", format)
		assert.NotContains(t, out, "!!\n", format)
		assert.Equal(t, format == "table" || format == "prometheus", strings.Contains(out, "<script>"), format)
	}

	path := report(t, c, flags...).causesOf(hostile)
	require.Len(t, path, 2)
	words, err := shell.Fields(path[0].NextCommand, func(string) string { return "" })
	require.NoError(t, err)
	assert.Contains(t, words, hostile)
}
