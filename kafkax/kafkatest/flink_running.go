package kafkatest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
)

// A RunningJob is a job that has been submitted. It still answers after it has ended.
type RunningJob struct {
	Job
	ID    string
	Dir   string // holds its chk-N directories
	Flink *Flink

	tb      testing.TB
	cluster *Cluster
}

// A JobStatus is what Flink itself says of a job.
type JobStatus struct {
	State             string // such as RUNNING, RESTARTING or FAILED
	Completed, Failed int    // checkpoints since it was submitted
	Restarts          int
	CheckpointID      int64  // of the latest completed checkpoint
	Checkpoint        string // its path, a file: URI
	Failure           string // the stack trace of its last failure
}

// Status asks Flink about the job.
func (j *RunningJob) Status() (status JobStatus) {
	j.tb.Helper()
	require.NoError(j.tb, j.Flink.call("status", map[string]any{"ID": j.ID}, &status))
	return status
}

// Await waits until the job's status meets a condition, and returns that status.
func (j *RunningJob) Await(what string, met func(JobStatus) bool) (status JobStatus) {
	j.tb.Helper()
	err := poll(func() error {
		if status = j.Status(); met(status) {
			return nil
		}
		require.NotEqual(j.tb, "FAILED", status.State, "waiting for %s: %s", what, status.Failure)
		return fmt.Errorf("%+v", status)
	})
	if err != nil {
		log := j.Log()
		require.NoError(j.tb, err, "waiting for %s; the job's log ends:\n%s", what, log[max(0, len(log)-4000):])
	}
	return status
}

// AwaitCheckpoints waits until n more checkpoints have completed. The commit of
// the last may still be on its way.
func (j *RunningJob) AwaitCheckpoints(n int) *RunningJob {
	j.tb.Helper()
	n += j.Status().Completed
	j.Await(fmt.Sprint(n, " checkpoints"), func(s JobStatus) bool { return s.Completed >= n })
	return j
}

// AwaitHalt waits until checkpoint [Job.HaltAt] is complete, and returns its
// path. Each subtask then has two open transactions: one that the checkpoint
// promises and the job will never commit, and one that it began afterwards.
// [Flink.Kill] leaves both open, and [RunningJob.Cancel] only the first.
func (j *RunningJob) AwaitHalt() string {
	j.tb.Helper()
	status := j.Await("the halt", func(s JobStatus) bool { return s.CheckpointID >= j.HaltAt })
	Await(j.tb, "two open transactions for each subtask", func() error {
		described, err := j.cluster.Admin.DescribeProducers(j.tb.Context(), kadm.TopicsSet{j.Topic: nil})
		open := map[int64]bool{}
		described.EachProducer(func(p kadm.DescribedProducer) {
			if p.CurrentTxnStartOffset >= 0 {
				open[p.ProducerID] = true
			}
		})
		if err == nil && len(open) < 2*cmp.Or(j.Parallelism, 1) {
			return fmt.Errorf("%d are open", len(open))
		}
		return err
	})
	return status.Checkpoint
}

// Cancel cancels the job, and waits until it has ended. Its last checkpoint is retained.
func (j *RunningJob) Cancel() *RunningJob {
	j.tb.Helper()
	require.NoError(j.tb, j.cancel())
	return j
}

func (j *RunningJob) cancel() error {
	return j.Flink.call("cancel", map[string]any{"ID": j.ID}, new(any))
}

// Savepoint takes a savepoint of a job that runs on, and returns its path.
func (j *RunningJob) Savepoint() string {
	j.tb.Helper()
	return j.savepoint(false)
}

// Stop stops the job with a savepoint, and returns its path once the job has ended.
func (j *RunningJob) Stop() string {
	j.tb.Helper()
	return j.savepoint(true)
}

func (j *RunningJob) savepoint(stop bool) (path string) {
	j.tb.Helper()
	request := map[string]any{"ID": j.ID, "Stop": stop, "Dir": "file://" + filepath.Join(j.Flink.dir, "savepoints")}
	require.NoError(j.tb, j.Flink.call("savepoint", request, &path))
	return path
}

// Log returns the lines that Flink attributes to this job, in the layout of its
// distribution. [Process.LogFile] has those of the whole JVM.
func (j *RunningJob) Log() string {
	j.tb.Helper()
	log, err := os.ReadFile(filepath.Join(j.Flink.dir, j.ID+".log"))
	require.NoError(j.tb, err)
	return string(log)
}
