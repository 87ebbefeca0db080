package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/fkinspect/kafkax/kafkatest"
)

// Other tests count lost records by the job's numbers, so the job must lose none by itself.
func TestStagedJobDeliversEachNumberOnceThroughFaultsAndRescaling(t *testing.T) {
	kafkatest.EachFlink(t, func(t *testing.T, version kafkatest.FlinkVersion) {
		c, flink := kafkatest.Shared(t, kafkatest.Kafka4), kafkatest.SharedFlink(t, version)
		job := kafkatest.Job{Topic: c.Topic(t, 2), Prefix: kafkatest.Name("job"), Rate: 20, Interval: 300 * time.Millisecond}
		job.Pooling = version == kafkatest.Flink2

		faulty := job
		faulty.Parallelism, faulty.FailCheckpoints, faulty.Failures, faulty.FailAfter = 2, [2]int64{2, 3}, 1, 4
		first := flink.Run(t, c, faulty)
		first.Await("its faults", func(s kafkatest.JobStatus) bool { return s.Failed >= 2 && s.Restarts == 1 })
		job.Restore = first.AwaitCheckpoints(1).Stop()
		assert.Contains(t, first.Log(), "staged failure of checkpoint 2")

		halting := job
		halting.HaltAt = 1
		second := flink.Run(t, c, halting)
		job.Restore = second.AwaitHalt()
		before := c.Delivered(t, job.Topic)
		second.Cancel()

		flink.Run(t, c, job).AwaitCheckpoints(1).Stop()
		after := c.Delivered(t, job.Topic)
		assert.Greater(t, after.Records, before.Records)
		assert.Equal(t, kafkatest.Delivery{Records: after.Records}, after)
	})
}
