package e2e

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/kafkax/kafkatest"
)

// explain waits until the job has logged some text, and explains its log beside the cluster.
func (s stack) explain(t *testing.T, job *kafkatest.RunningJob, text string, flags ...string) result {
	t.Helper()
	kafkatest.Await(t, "the job to log "+text, func() error {
		if !strings.Contains(job.Log(), text) {
			return errors.New("it has not")
		}
		return nil
	})
	path := writeFile(t, "job.log", "%s", job.Log())
	r := report(t, s.Cluster, append([]string{"explain", path}, flags...)...)
	require.NotEmpty(t, r.Matches, r)
	require.Empty(t, r.Gaps, r)
	return r
}

func TestExplainTellsATimeoutFromASecondJob(t *testing.T) {
	eachStack(t, func(t *testing.T, s stack) {
		t.Run("timeout", func(t *testing.T) {
			t.Parallel()
			job := s.job(t, 20)
			job.TransactionTimeout, job.Interval = 2*time.Second, time.Hour
			job.Config = map[string]string{"restart-strategy.type": "none"}
			failed := s.run(t, job)
			failed.Await("its failure", func(status kafkatest.JobStatus) bool { return status.State == "FAILED" })
			s.AwaitState(t, job.Prefix+"-0-1", "CompleteAbort")
			r := s.explain(t, failed, "Failed to send data to Kafka", "--observe", "0")
			assert.Equal(t, "transaction-timeout", r.Matches[0].Article, r)
			assert.Equal(t, "The cluster's evidence supports transaction-timeout.", r.Conclusion, r)

			// A restart initialises the id again.
			s.Writer(t, r.Matches[0].TransactionalID)
			r = s.explain(t, failed, "", "--observe", "0")
			assert.Contains(t, r.Conclusion, "cannot tell transactional-id-collision from transaction-timeout", r)
		})
		t.Run("second job", func(t *testing.T) {
			t.Parallel()
			job := s.job(t, 20)
			first := s.run(t, job).AwaitCheckpoints(6)
			s.runOther(t, job).AwaitCheckpoints(3)
			r := s.explain(t, first.AwaitCheckpoints(2), "errors.", "--observe", "1m")
			assert.Equal(t, "transactional-id-collision", r.Matches[0].Article, r)
			assert.Equal(t, "The cluster's evidence supports transactional-id-collision.", r.Conclusion, r)
		})
	})
}

// Under transaction version 2, both restores log the same dropped commit.
func TestExplainTellsAHarmlessDroppedCommitFromALoss(t *testing.T) {
	t.Parallel()
	kafkatest.SkipIfAttached(t)
	s := stack{kafkatest.Shared(t, kafkatest.Kafka4), kafkatest.Flink2}
	t.Run("after a clean stop", func(t *testing.T) {
		t.Parallel()
		job := s.job(t, 20)
		job.Interval = time.Hour
		first := s.run(t, job)
		s.AwaitState(t, job.Prefix+"-0-1", "Ongoing")
		first.Await("it to run", func(kafkatest.JobStatus) bool { return strings.Contains(first.Log(), "INITIALIZING to RUNNING") })
		job.Restore = first.Stop()
		r := s.explain(t, s.run(t, job), "already fenced", "--observe", "0")
		assert.Equal(t, inspect.Info, r.Matches[0].Severity, r)
		assert.Contains(t, r.Conclusion, "harmless", r)
		assert.Positive(t, s.Delivered(t, job.Topic).Records)
	})
	t.Run("after the timeout", func(t *testing.T) {
		t.Parallel()
		job := s.job(t, 20)
		job.HaltAt, job.TransactionTimeout = 1, 20*time.Second
		first := s.run(t, job)
		job.Restore, job.HaltAt, job.TransactionTimeout = first.AwaitHalt(), 0, 0
		first.Cancel()
		s.AwaitState(t, job.Prefix+"-0-1", "CompleteAbort")
		restored := s.run(t, job)
		r := s.explain(t, restored, "already fenced", "--observe", "0")
		assert.Equal(t, inspect.Critical, r.Matches[0].Severity, r)
		assert.Contains(t, r.Conclusion, "Records were lost", r)
		restored.AwaitCheckpoints(2).Stop()
		assert.Positive(t, s.Delivered(t, job.Topic).Lost)
	})
}
