package e2e

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/kafkax/kafkatest"
)

func (s stack) runOther(t *testing.T, job kafkatest.Job) *kafkatest.RunningJob {
	t.Helper()
	return kafkatest.OtherFlink(t, s.flink).Run(t, s.Cluster, job)
}

// requireCollision requires it of the gate and of the plain scan, in one run each.
// A run is excused if Flink says that a job was down during it. So is one that fails
// on a hang: a fenced connector 3.4 may write on where no coordinator sees it.
func (s stack) requireCollision(t *testing.T, name string, first, second *kafkatest.RunningJob) {
	t.Helper()
	job := first.Job
	s.capture(t, "two-"+name, job.Prefix)
	commands := [][]string{{"--prefix", job.Prefix, "--upgrade"}, {"--prefix", job.Prefix}}
	if !job.Pooling {
		commands = append(commands, nil)
	}
	for _, args := range commands {
		kafkatest.Await(t, "a run with both jobs up", func() error {
			before := []kafkatest.JobStatus{first.Status(), second.Status()}
			r := report(t, s.Cluster, append([]string{"txn", "--topic", job.Topic, "--observe", "20s"}, args...)...)
			hung := r.exit == 1 && len(r.of("txn-hanging")) > 0
			if len(r.of("prefix-collision")) == 0 && (hung || wasDown(first, before[0]) || wasDown(second, before[1])) {
				return errors.New(r.String())
			}
			require.Len(t, r.of("prefix-collision"), 1, r)
			assert.Equal(t, 1, r.exit)
			return nil
		})
	}
}

// wasDown reports whether a job has restarted since it had this status, or had yet to checkpoint after a restart.
func wasDown(job *kafkatest.RunningJob, then kafkatest.JobStatus) bool {
	now := job.Status()
	return now.Restarts > then.Restarts || now.Restarts > 0 && now.Completed <= then.Completed+1 || then.State != "RUNNING"
}

func TestCollisionWithAJobStartedLater(t *testing.T) {
	eachStack(t, func(t *testing.T, s stack) {
		job := s.job(t, 20)
		first := s.run(t, job).AwaitCheckpoints(6)
		second := s.runOther(t, job).AwaitCheckpoints(3)
		first.AwaitCheckpoints(2)
		s.requireCollision(t, "started-later", first, second)

		// The listing keeps the signs for a week, but the collision is over.
		second.Stop()
		first.AwaitCheckpoints(8)
		s.capture(t, "one-after-a-collision", job.Prefix)
		// Once fenced, connector 3.4 may write unannounced, which with verification off leaves true hangs.
		after := s.gate(t, job, "--upgrade")
		assert.Subset(t, []string{"txn-hanging (confirmed)"}, after.failing(), after)
	})
}

func TestCollisionOfJobsStartedTogether(t *testing.T) {
	eachStack(t, func(t *testing.T, s stack) {
		job := s.job(t, 20)
		kafkatest.OtherFlink(t, s.flink)
		first, second := s.run(t, job), s.runOther(t, job)
		first.AwaitCheckpoints(4)
		second.AwaitCheckpoints(4)
		s.requireCollision(t, "started-together", first, second)
	})
}

func TestCollisionAfterTheLowerJobOvertakes(t *testing.T) {
	eachStack(t, func(t *testing.T, s stack) {
		job := s.job(t, 20)
		job.Interval = 2 * time.Second
		slow := s.run(t, job).AwaitCheckpoints(3)
		job.Interval = 500 * time.Millisecond
		fast := s.runOther(t, job)
		fast.Await("it to overtake", func(status kafkatest.JobStatus) bool {
			return status.CheckpointID > slow.Status().CheckpointID+3
		})
		slow.AwaitCheckpoints(2)
		s.requireCollision(t, "overtaken", slow, fast)
	})
}

func TestCollisionOfPoolingJobs(t *testing.T) {
	t.Parallel()
	for name, oneTopic := range map[string]bool{"two-topics": false, "one-topic": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := stack{kafkatest.Shared(t, kafkatest.Kafka4), kafkatest.Flink2}
			job := s.job(t, 20)
			job.Pooling = true
			first := s.run(t, job).AwaitCheckpoints(3)
			other := job
			if !oneTopic {
				other.Topic = s.Topic(t, 2)
			}
			second := s.runOther(t, other)
			first.Await("it to be fenced", func(status kafkatest.JobStatus) bool { return status.Restarts > 0 })
			s.requireCollision(t, "pooling-"+name, first, second)
		})
	}
}

// neverCollides scans without a pause while the story runs, and requires that no scan sees a collision.
func (s stack) neverCollides(t *testing.T, job kafkatest.Job, story func()) {
	t.Helper()
	var scans []result
	var over atomic.Bool
	var wg sync.WaitGroup
	wg.Go(func() {
		for ticks := time.Tick(100 * time.Millisecond); !over.Load(); <-ticks {
			for _, args := range [][]string{
				{"--prefix", job.Prefix, "--upgrade", "--observe", "0"},
				{"--prefix", job.Prefix, "--upgrade", "--observe", "2s"},
				{"--topic", job.Topic, "--observe", "1s"},
			} {
				scans = append(scans, run(t, append([]string{"txn", "-b", s.Addr, "-o", "json"}, args...)...))
			}
		}
	})
	func() {
		defer wg.Wait()
		defer over.Store(true)
		story()
	}()
	for _, r := range scans {
		r.decode(t)
		require.Empty(t, r.of("prefix-collision"), r)
	}
	t.Log(len(scans), "scans")
}

func testOneJobNeverCollides(t *testing.T, s stack, pooling bool) {
	t.Helper()
	job := s.job(t, 20)
	job.Pooling, job.Parallelism, job.Interval = pooling, 2, 500*time.Millisecond
	capture := func(name string) {
		if len(s.Brokers) == 1 {
			s.capture(t, map[bool]string{false: "one-", true: "one-pooling-"}[pooling]+name, job.Prefix)
		}
	}
	s.neverCollides(t, job, func() {
		first := job
		first.FailCheckpoints = [2]int64{5, 8}
		running := s.run(t, first).AwaitCheckpoints(2)
		capture("failing-checkpoints")
		running.Await("the failures to end", func(status kafkatest.JobStatus) bool { return status.CheckpointID > first.FailCheckpoints[1] })
		old := running.Savepoint()

		rescaled := job
		rescaled.Restore, rescaled.Parallelism, rescaled.Rate = running.AwaitCheckpoints(4).Stop(), 3, 0.7
		running = s.run(t, rescaled).AwaitCheckpoints(6)
		capture("sparse")

		idle := job
		idle.Restore, idle.Parallelism, idle.Rate = running.Cancel().Status().Checkpoint, 1, 0
		running = s.run(t, idle).AwaitCheckpoints(3)
		capture("idle")
		running.Cancel()

		rewound := job
		rewound.Restore = old
		running = s.run(t, rewound).AwaitCheckpoints(4)
		capture("old-checkpoint")
		running.Cancel()

		stateless := job
		stateless.Failures, stateless.FailAfter = kafkatest.Forever, 3
		s.run(t, stateless).Await("a restart loop", func(status kafkatest.JobStatus) bool { return status.Restarts >= 4 })
		capture("looping")
	})
}

func TestOneJobNeverCollides(t *testing.T) {
	eachStack(t, func(t *testing.T, s stack) { testOneJobNeverCollides(t, s, false) })
}

func TestOnePoolingJobNeverCollides(t *testing.T) {
	t.Parallel()
	testOneJobNeverCollides(t, stack{kafkatest.Shared(t, kafkatest.Kafka4), kafkatest.Flink2}, true)
}

func TestOneJobNeverCollidesOnThreeBrokers(t *testing.T) {
	kafkatest.EachFlink(t, func(t *testing.T, flink kafkatest.FlinkVersion) {
		kafkatest.SkipIfAttached(t)
		c := kafkatest.Share(t, "three brokers", func() (*kafkatest.Cluster, error) {
			return kafkatest.Launch(kafkatest.Kafka4, kafkatest.Options{Brokers: 3})
		})
		testOneJobNeverCollides(t, stack{c, flink}, false)
	})
}
