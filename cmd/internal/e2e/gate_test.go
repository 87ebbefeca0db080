package e2e

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/kafkax/kafkatest"
)

// A stack is a Flink version on a Kafka cluster.
type stack struct {
	*kafkatest.Cluster
	flink kafkatest.FlinkVersion
}

// eachStack pairs the old Flink with the old Kafka and the new with the new,
// which alone uses transaction version 2.
func eachStack(t *testing.T, test func(*testing.T, stack)) {
	t.Helper()
	kafkatest.EachFlink(t, func(t *testing.T, flink kafkatest.FlinkVersion) {
		kafka := map[kafkatest.FlinkVersion]kafkatest.Version{kafkatest.Flink1: kafkatest.Kafka3, kafkatest.Flink2: kafkatest.Kafka4}[flink]
		test(t, stack{kafkatest.Shared(t, kafka), flink})
	})
}

// job returns a job with a topic and a prefix of its own.
func (s stack) job(t *testing.T, rate float64) kafkatest.Job {
	t.Helper()
	return kafkatest.Job{Topic: s.Topic(t, 2), Prefix: kafkatest.Name("orders"), Rate: rate}
}

func (s stack) run(t *testing.T, job kafkatest.Job) *kafkatest.RunningJob {
	t.Helper()
	return kafkatest.SharedFlink(t, s.flink).Run(t, s.Cluster, job)
}

// gate asks whether the job may be deployed.
func (s stack) gate(t *testing.T, job kafkatest.Job, flags ...string) result {
	t.Helper()
	return report(t, s.Cluster, slices.Concat([]string{"txn", "--prefix", job.Prefix, "--topic", job.Topic}, flags)...)
}

func (r result) requireDeploy(t *testing.T) result {
	t.Helper()
	require.Equal(t, 0, r.exit, r)
	require.Regexp(t, "^Deploy: ", r.Conclusion)
	return r
}

func (r result) requireRefusal(t *testing.T, failing ...string) result {
	t.Helper()
	require.Equal(t, failing, r.failing(), r)
	require.Equal(t, 1, r.exit)
	require.Regexp(t, "^Do not deploy: ", r.Conclusion)
	return r
}

// untilAlive is a wait that ends at the first sign of life, so it can be long enough for any machine.
var untilAlive = []string{"--observe", "1m"}

func TestGateThroughTheLifeOfAJob(t *testing.T) {
	eachStack(t, func(t *testing.T, s stack) {
		job := s.job(t, 20)
		job.Parallelism, job.Interval = 3, 2*time.Second

		unused := s.gate(t, job, "--observe", "1h").requireDeploy(t) // it would outlast the test if it waited
		assert.Equal(t, []txn.PrefixRow{{Prefix: job.Prefix, Live: new(false)}}, unused.Prefixes)

		running := s.run(t, job).AwaitCheckpoints(8)
		s.capture(t, "one-healthy", job.Prefix)
		typo := kafkatest.Job{Prefix: job.Prefix[1:], Topic: job.Topic}
		unknown := s.gate(t, typo, "--upgrade").requireRefusal(t, "prefix-unknown (confirmed)")
		assert.Contains(t, unknown.of("prefix-unknown")[0].Summary, "Did you mean "+job.Prefix)

		row := s.gate(t, job, untilAlive...).requireRefusal(t, "prefix-in-use (confirmed)").Prefixes[0]
		assert.True(t, *row.Live)
		assert.EqualValues(t, 3, *row.Parallelism)
		// On a busy machine, Flink itself takes a while to achieve its interval.
		kafkatest.Await(t, "an interval within 10%", func() error {
			if interval := *s.gate(t, job, "--observe", "0").Prefixes[0].Interval; math.Abs(interval-2) > 0.2 {
				return fmt.Errorf("it is %gs", interval)
			}
			return nil
		})
		s.gate(t, job, "--upgrade").requireDeploy(t)
		elsewhere := kafkatest.Job{Prefix: job.Prefix, Topic: s.Topic(t, 1)}
		s.gate(t, elsewhere, append(untilAlive, "--upgrade")...).requireRefusal(t, "prefix-in-use (confirmed)")

		job.Restore = running.Stop()
		s.gate(t, job, "--upgrade").requireDeploy(t)
		kafkatest.Await(t, "three intervals to pass", func() error { return exitsClean(s.gate(t, job, "--observe", "0")) })
		s.capture(t, "stopped", job.Prefix)
		stopped := s.gate(t, job).requireDeploy(t)
		assert.Equal(t, inspect.Info, stopped.of("prefix-in-use")[0].Severity)
		assert.EqualValues(t, 3, *stopped.Prefixes[0].Parallelism)
		s.gate(t, job, "--upgrade").requireDeploy(t)

		// The restore leaves ids of subtasks 2 and up, which do not exist.
		job.Parallelism, job.Interval = 2, time.Second
		s.run(t, job).AwaitCheckpoints(1)
		assert.EqualValues(t, 2, *s.gate(t, job, "--upgrade").requireDeploy(t).Prefixes[0].Parallelism)
	})
}

func TestGateOnAJobThatStoppedJustNow(t *testing.T) {
	eachStack(t, func(t *testing.T, s stack) {
		job := s.job(t, 20)
		job.Interval = 5 * time.Second
		s.run(t, job).AwaitCheckpoints(3).Stop()

		r := s.gate(t, job, "--observe", "1s").requireRefusal(t, "prefix-in-use (suspected)")
		assert.Contains(t, r.Findings[0].NextCommand, "--upgrade")
		assert.Nil(t, r.Prefixes[0].Live)
		s.gate(t, job, "--upgrade").requireDeploy(t)
	})
}

func TestGateOnAJobWithoutInput(t *testing.T) {
	eachStack(t, func(t *testing.T, s stack) {
		job := s.job(t, 0)
		job.Parallelism = 2
		s.run(t, job).AwaitCheckpoints(2)

		s.gate(t, job, untilAlive...).requireRefusal(t, "prefix-in-use (confirmed)")
		s.gate(t, job, "--observe", "0").requireRefusal(t, "prefix-in-use (suspected)")
		s.gate(t, job, "--upgrade").requireDeploy(t)
	})
}

func TestGateOnADeadJobsTransactions(t *testing.T) {
	eachStack(t, func(t *testing.T, s stack) {
		job := s.job(t, 20)
		job.Parallelism, job.HaltAt = 2, 5
		running := s.run(t, job)
		running.AwaitHalt()
		running.Cancel()
		owed := s.Describe(t, job.Prefix+"-0-5")
		require.Equal(t, "Ongoing", owed.State)

		var plain result
		kafkatest.Await(t, "three intervals of silence", func() error {
			if plain = report(t, s.Cluster, "txn", "--topic", job.Topic, "--observe", "0"); len(plain.of("txn-zombie")) < 2 {
				return errors.New(plain.String())
			}
			return nil
		})
		assert.Equal(t, 0, plain.exit, "outside the gate, it is info until it is five minutes old")

		s.gate(t, job, "--observe", "1s").requireRefusal(t, "txn-zombie (suspected)")
		upgrade := s.gate(t, job, "--observe", "1s", "--upgrade").requireDeploy(t)
		deadline := time.UnixMilli(min(owed.StartTimestamp, s.Describe(t, job.Prefix+"-1-5").StartTimestamp)).Add(15 * time.Minute)
		assert.Regexp(t, "^Deploy: restore from state before "+deadline.UTC().Format(time.RFC3339)+`, in \w+\.$`, upgrade.Conclusion)

		// What the old prefix left pins the topic of a job with a new one.
		renamed := kafkatest.Job{Prefix: kafkatest.Name("renamed"), Topic: job.Topic}
		s.gate(t, renamed, "--observe", "0", "--max-age", "1s").requireRefusal(t, "txn-zombie (suspected)")
	})
}

func TestGateOnARestartLoop(t *testing.T) {
	eachStack(t, func(t *testing.T, s stack) {
		job := s.job(t, 20)
		job.Failures, job.FailAfter = kafkatest.Forever, 3
		s.run(t, job).Await("six restarts", func(status kafkatest.JobStatus) bool { return status.Restarts >= 6 })

		s.capture(t, "one-fresh-looping", job.Prefix)
		r := s.gate(t, job, untilAlive...).requireRefusal(t, "prefix-restart-loop (confirmed)")
		assert.EqualValues(t, 1, *r.Prefixes[0].Parallelism, "each restart probes one more subtask")
		upgrade := s.gate(t, job, append(untilAlive, "--upgrade")...).requireDeploy(t)
		assert.Len(t, upgrade.of("prefix-restart-loop"), 1)
	})
}
