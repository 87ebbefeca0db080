package e2e

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/cmd/internal/cli"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/kafkax/kafkatest"
)

func TestCheckpointNeedsNoCluster(t *testing.T) {
	t.Setenv("FKINSPECT_BOOTSTRAP_SERVER", "")
	file := capturedMetadata(t, "2.2.0-plain")
	r := run(t, "checkpoint", file)
	assert.Equal(t, 0, r.exit, r)
	assert.Regexp(t, `2.2.0-plain-0-1 +97 +1\n`, r.stdout)
	assert.Regexp(t, `2.2.0-plain-in +2 +unread\n`, r.stdout)

	content, err := os.ReadFile(file)
	require.NoError(t, err)
	var piped strings.Builder
	assert.Zero(t, cli.Run(t.Context(), []string{"checkpoint", "-", "-o", "json"}, cli.Streams{In: bytes.NewReader(content), Out: &piped, Err: &piped}))
	assert.Contains(t, piped.String(), `"offset": null`)

	assert.Equal(t, 3, run(t, "checkpoint", capturedMetadata(t, "1.20.3-legacy")).exit)
	assert.Equal(t, 2, run(t, "checkpoint", file, "-b", "").exit, "a variable that a pipeline forgot to set")
	assert.Equal(t, 2, run(t, "checkpoint", "doc.go").exit)
}

func TestCheckpointAgainstAClusterThatHasMovedOn(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		kafkatest.SkipIfAttached(t) // the capture fixes the topic's name
		// The job had read 3 records of partition 0, 5 of partition 1, and none of partition 2.
		const topic = "1.20.3-plain-in"
		file := capturedMetadata(t, "1.20.3-plain")
		gone := func() (partitions []int32) {
			r := report(t, c, "checkpoint", file)
			assert.Len(t, r.of("checkpoint-txn-expired"), 2, r)
			assert.Empty(t, r.Gaps)
			for _, f := range r.of("checkpoint-offset-gone") {
				partitions = append(partitions, *f.Subject.Partition)
			}
			return partitions
		}
		assert.Equal(t, []int32{0, 1, 2}, gone())

		_, err := c.Admin.CreateTopic(t.Context(), 3, 1, nil, topic)
		require.NoError(t, err, "looking must not have created it")
		c.AwaitLeaders(t, topic)
		c.Produce(t, topic, 0, 10)
		c.Produce(t, topic, 1, 4)
		assert.Equal(t, []int32{1}, gone())
		c.Produce(t, topic, 1, 1)
		c.Trim(t, topic, 0, 3)
		assert.Empty(t, gone(), "at the very start, and at the very end")
		c.Trim(t, topic, 0, 4)
		assert.Equal(t, []int32{0}, gone())
	})
}

func TestCheckpointForetellsWhatARestoreDoes(t *testing.T) {
	kafkatest.EachFlink(t, func(t *testing.T, version kafkatest.FlinkVersion) {
		c, flink := kafkatest.Shared(t, kafkatest.Kafka4), kafkatest.SharedFlink(t, version)
		job := kafkatest.Job{Topic: c.Topic(t, 1), Prefix: kafkatest.Name("job"), Rate: 50, Interval: 300 * time.Millisecond}
		job.Restore = flink.Run(t, c, job).AwaitCheckpoints(1).Stop()
		r := report(t, c, "checkpoint", job.Restore)
		assert.Equal(t, 0, r.exit, r)
		assert.True(t, r.Checkpoint.Savepoint)

		job.HaltAt = 1
		halted := flink.Run(t, c, job)
		job.Restore, job.HaltAt = halted.AwaitHalt(), 0
		halted.Cancel()

		// An id that another cluster never had is, to a broker, an expired one.
		elsewhere := kafkatest.Shared(t, kafkatest.Kafka3)
		if elsewhere != c {
			assert.NotEmpty(t, report(t, elsewhere, "checkpoint", job.Restore).of("checkpoint-txn-expired"))
			moved := job
			moved.Topic = elsewhere.Topic(t, 1)
			failing := flink.Run(t, elsewhere, moved)
			assert.Contains(t, failing.Await("a failure", func(s kafkatest.JobStatus) bool { return s.Failure != "" }).Failure, "InvalidPidMappingException")
			failing.Cancel()
		}

		// A start without state aborts what is owed, and leaves no trace of it.
		c.Writer(t, report(t, c, "checkpoint", job.Restore, "--observe", "0").only(t, "checkpoint-owed").Subject.TransactionalID)
		r = report(t, c, "checkpoint", job.Restore)
		assert.Equal(t, 3, r.exit, r)
		assert.Equal(t, checkpoint.Erased, r.Checkpoint.Transactions[0].Fate)
	})
}
