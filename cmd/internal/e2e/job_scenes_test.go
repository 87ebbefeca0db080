package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/kafkax/kafkatest"
)

// warm is enough checkpoints of a second for Flink to have measured a job's load.
const warm = 12

var jobScenes = []jobScene{{
	name: "healthy", quick: true,
	stage: func(s *stage) *kafkatest.RunningJob {
		return s.window(s.fed(20, evenly(2)), kafkatest.Job{Parallelism: 2}).AwaitCheckpoints(warm)
	},
	verify: func(t *testing.T, r result) {
		require.Len(t, r.Jobs[0].Operators, 3)
		assert.InDelta(t, 1, *r.Jobs[0].CheckpointInterval, 0)
		assert.NotNil(t, r.Jobs[0].Operators[2].Watermark)
		assert.NotNil(t, r.Jobs[0].Operators[2].Busy)
	},
}, {
	name: "healthy-with-idleness",
	stage: func(s *stage) *kafkatest.RunningJob {
		return s.window(s.fed(2, evenly(1)), kafkatest.Job{Parallelism: 3, Params: map[string]any{"IdleMillis": 2000}}).AwaitCheckpoints(warm)
	},
}, {
	name: "healthy-without-input",
	stage: func(s *stage) *kafkatest.RunningJob {
		return s.window(s.kafka.Topic(s, 2), kafkatest.Job{}).AwaitCheckpoints(warm)
	},
}, {
	name: "healthy-after-an-upgrade", restored: true,
	stage: func(s *stage) *kafkatest.RunningJob {
		old := s.start(kafkatest.Job{Rate: 20, Parallelism: 2}).AwaitCheckpoints(2)
		return s.start(kafkatest.Job{Topic: old.Topic, Prefix: old.Prefix, Rate: 20, Restore: old.Stop()}).AwaitCheckpoints(5)
	},
}, {
	name: "one-failover", restored: true,
	stage: func(s *stage) *kafkatest.RunningJob {
		job := s.start(kafkatest.Job{Rate: 5, Parallelism: 4, Failures: 1, FailAfter: 2})
		job.Await("the failure", func(s kafkatest.JobStatus) bool { return s.Restarts == 1 })
		return job.AwaitCheckpoints(2)
	},
	finds: []string{"info job-exception"},
}, {
	name: "failed",
	stage: func(s *stage) *kafkatest.RunningJob {
		job := s.start(kafkatest.Job{Failures: 1, Config: map[string]string{"restart-strategy.type": "none"}})
		job.Await("its end", func(s kafkatest.JobStatus) bool { return s.State == "FAILED" })
		return job
	},
	finds: []string{"critical job-exception"},
	verify: func(t *testing.T, r result) {
		assert.Contains(t, r.Findings[0].Summary, "java.lang.IllegalStateException: staged failure")
	},
}, {
	name: "restart-loop", quick: true,
	stage: func(s *stage) *kafkatest.RunningJob {
		job := s.start(kafkatest.Job{Class: "CopyJob", Params: map[string]any{"Input": s.fed(1, evenly(2)), "Poison": true, "SourceUID": "input"}, Interval: time.Hour})
		job.Await("three failures", func(s kafkatest.JobStatus) bool { return s.Restarts >= 3 })
		return job
	},
	finds: []string{"critical job-restart-loop"},
	verify: func(t *testing.T, r result) {
		assert.Contains(t, r.Findings[0].Summary, "java.lang.NumberFormatException")
		assert.Contains(t, r.Findings[0].Cause, "could not deserialize a record")
		assert.NotContains(t, r.stdout, "not a number", "the message quotes the record")
	},
}, {
	name: "never-restored",
	stage: func(s *stage) *kafkatest.RunningJob {
		return s.start(kafkatest.Job{Params: map[string]any{"RestoreMillis": kafkatest.Forever}})
	},
	finds: []string{"info job-stuck"},
	verify: func(t *testing.T, r result) {
		assert.Contains(t, r.Findings[0].Summary, `still waits for 1 of 1 subtask of "Source: silence`)
	},
}, {
	name: "overloaded",
	stage: func(s *stage) *kafkatest.RunningJob {
		job := s.window(s.fed(20, bulky), kafkatest.Job{
			Parallelism: 2, Params: map[string]any{"DelayMillis": 200},
			Config: map[string]string{"execution.checkpointing.timeout": "3 s"},
		})
		job.Await("three expiries", func(s kafkatest.JobStatus) bool { return s.Failed >= 3 })
		return job
	},
	finds: []string{"critical job-checkpoint-failing", "warning job-backpressure"},
	verify: func(t *testing.T, r result) {
		assert.Equal(t, "enrich", r.Findings[0].Subject.Operator)
		assert.NotNil(t, r.Findings[0].Subject.Subtask)
		assert.Contains(t, r.Findings[0].Evidence, inspect.Evidence{Name: "slow phase", Value: "start delay"})
		assert.Equal(t, "enrich", r.Findings[1].Subject.Operator)
	},
}, {
	name: "checkpoints-declined",
	stage: func(s *stage) *kafkatest.RunningJob {
		job := s.start(kafkatest.Job{Rate: 1, FailCheckpoints: [2]int64{2, kafkatest.Forever}})
		job.Await("three failures", func(s kafkatest.JobStatus) bool { return s.Failed >= 3 })
		return job
	},
	finds: []string{"critical job-checkpoint-failing"},
	verify: func(t *testing.T, r result) {
		assert.Contains(t, r.Findings[0].Summary, "Asynchronous task checkpoint failed")
	},
}, {
	name: "leak",
	stage: func(s *stage) *kafkatest.RunningJob {
		return s.window(s.fed(10, evenly(2)), kafkatest.Job{Params: map[string]any{"LeakBytes": 10_000}}).AwaitCheckpoints(warm)
	},
	finds: []string{"info job-checkpoint-growth"},
}, {
	name: "hot-key",
	stage: func(s *stage) *kafkatest.RunningJob {
		input := s.fed(22, func(n int, r *kgo.Record) {
			if evenly(2)(n, r); n%11 > 0 {
				r.Value = []byte("anonymous")
			}
		})
		return s.window(input, kafkatest.Job{Parallelism: 3, Interval: time.Hour, Params: map[string]any{"DelayMillis": 10, "IdleMillis": 2000}})
	},
	finds: []string{"warning job-key-skew"},
	verify: func(t *testing.T, r result) {
		assert.Equal(t, "enrich", r.Findings[0].Subject.Operator)
	},
}, {
	name: "empty-partition",
	stage: func(s *stage) *kafkatest.RunningJob {
		return s.window(s.fed(2, evenly(1)), kafkatest.Job{}).AwaitCheckpoints(3)
	},
	finds:  []string{"critical job-watermark-stalled"},
	verify: stalledBy(`Nothing arrives from topic_\w+-1\.`),
}, {
	name: "silent-partition",
	stage: func(s *stage) *kafkatest.RunningJob {
		input := s.fed(2, func(n int, r *kgo.Record) {
			if evenly(2)(n, r); n > 10 {
				r.Partition = 1
			}
		})
		return s.window(input, kafkatest.Job{Parallelism: 2}).AwaitCheckpoints(warm)
	},
	finds:  []string{"critical job-watermark-stalled"},
	verify: stalledBy(`stands still at .* Nothing arrives from topic_\w+-0\.`),
}, {
	name: "spare-reader",
	stage: func(s *stage) *kafkatest.RunningJob {
		return s.window(s.fed(2, evenly(2)), kafkatest.Job{Parallelism: 3}).AwaitCheckpoints(3)
	},
	finds:  []string{"critical job-watermark-stalled"},
	verify: stalledBy(`1 reader without a split`),
}, {
	name: "late-records",
	stage: func(s *stage) *kafkatest.RunningJob {
		return s.window(s.fed(10, func(n int, r *kgo.Record) {
			if evenly(2)(n, r); n%5 == 0 {
				r.Timestamp = time.Now().Add(-time.Minute)
			}
		}), kafkatest.Job{}).AwaitCheckpoints(3)
	},
	finds: []string{"warning job-late-records"},
	verify: func(t *testing.T, r result) {
		assert.True(t, strings.HasPrefix(r.Findings[0].Subject.Operator, "window"), r)
	},
}, {
	name: "dropped-commit",
	stage: func(s *stage) *kafkatest.RunningJob {
		job := s.start(kafkatest.Job{Rate: 20, Interval: 24 * time.Hour})
		open := job.Prefix + "-0-1"
		kafkatest.Await(s, "a transaction", func() error {
			if state := s.kafka.Describe(s, open).State; state != "Ongoing" {
				return fmt.Errorf("it is %q", state)
			}
			return nil
		})
		// A savepoint closes the transaction, and leaves its commit to the next checkpoint.
		job.Savepoint()
		s.kafka.Writer(s, open)
		s.checkpoint(job)
		kafkatest.Await(s, "the loss to show", func() error {
			if delivered := s.kafka.Delivered(s, job.Topic); delivered.Lost == 0 {
				return fmt.Errorf("%+v", delivered)
			}
			return nil
		})
		return job
	},
	finds: []string{"critical job-dropped-commits"},
}, {
	name:    "adaptive-without-slots",
	cluster: map[string]string{"jobmanager.scheduler": "adaptive", "taskmanager.numberOfTaskSlots": "1"},
	stage: func(s *stage) *kafkatest.RunningJob {
		s.start(kafkatest.Job{}).AwaitCheckpoints(1)
		return s.start(kafkatest.Job{})
	},
	finds: []string{"info job-no-slots"},
}, {
	name: "misconfigured",
	cluster: map[string]string{
		"taskmanager.numberOfTaskSlots": "1", "slot.request.timeout": "1 s", "resourcemanager.standalone.start-up-time": "1 s",
		"checkpoint.timeout": "1 min", "state.backend.incremental": "true", "acme.password": "hunter2",
	},
	stage: func(s *stage) *kafkatest.RunningJob {
		job := s.start(kafkatest.Job{Parallelism: 3})
		job.Await("its failure", func(s kafkatest.JobStatus) bool { return strings.Contains(s.Failure, "NoResourceAvailableException") })
		return job
	},
	finds: []string{"critical job-no-slots", "warning job-unknown-key"},
	verify: func(t *testing.T, r result) {
		assert.Contains(t, r.Findings[0].Evidence, inspect.Evidence{Name: "needs", Value: "3 slots"})
		assert.Contains(t, r.Findings[1].Summary, "The real key is execution.checkpointing.timeout.")
	},
}}

func stalledBy(pattern string) func(*testing.T, result) {
	return func(t *testing.T, r result) {
		t.Helper()
		assert.Regexp(t, pattern, r.Findings[0].Summary)
		assert.Equal(t, inspect.Confirmed, r.Findings[0].Confidence)
		assert.True(t, strings.HasPrefix(r.Findings[0].Subject.Operator, "window"), r)
	}
}
