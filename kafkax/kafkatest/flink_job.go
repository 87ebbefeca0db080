package kafkatest

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Forever is a number of failures, or a checkpoint id, that a job never reaches.
const Forever = math.MaxInt32

// A Job describes a Flink job. By default it is testdata/flink/SinkJob.java,
// which writes sequence numbers to a topic exactly once; see [Cluster.Delivered].
type Job struct {
	Topic  string
	Prefix string // "" leaves it unset
	// Pooling names transactions by POOLING, which needs [Flink2].
	Pooling bool
	// Rate is in records a second for each subtask, up to 1,000. The first
	// record is written at once. At 0 the job is idle.
	Rate               float64
	Parallelism        int           // default 1
	Interval           time.Duration // between checkpoints; default 1s
	TransactionTimeout time.Duration // default 15m
	// Restore is a savepoint or a retained checkpoint, of any parallelism.
	Restore string
	// Config is Flink configuration, which overrides all other.
	Config map[string]string

	// FailCheckpoints holds the first and last id of the checkpoints that fail. The job runs on.
	FailCheckpoints [2]int64
	// Failures is how many times the job fails and restarts, with no checkpoint
	// in between, once checkpoint FailAfter is complete. [Forever] is a restart loop.
	Failures  int
	FailAfter int64
	// HaltAt is the checkpoint after which the job stands still; see [RunningJob.AwaitHalt].
	HaltAt int64

	// Class names another job in testdata/flink, and Params holds what only it needs.
	Class  string
	Params map[string]any
}

// Run submits a job that uses the Kafka cluster, and cancels it when the test
// is over. It does not wait for the job to start.
func (f *Flink) Run(tb testing.TB, c *Cluster, job Job) *RunningJob {
	tb.Helper()
	checkpoints := filepath.Join(f.dir, "checkpoints")
	config := map[string]string{
		"pipeline.name":                    cmp.Or(job.Prefix, tb.Name()),
		"parallelism.default":              fmt.Sprint(cmp.Or(job.Parallelism, 1)),
		"execution.checkpointing.interval": fmt.Sprint(cmp.Or(job.Interval, time.Second).Milliseconds()),
		"execution.checkpointing.dir":      "file://" + checkpoints,

		"execution.checkpointing.externalized-checkpoint-retention": "RETAIN_ON_CANCELLATION",
		"execution.checkpointing.tolerable-failed-checkpoints":      fmt.Sprint(Forever),

		"restart-strategy.type":                 "fixed-delay",
		"restart-strategy.fixed-delay.attempts": fmt.Sprint(Forever),
		"restart-strategy.fixed-delay.delay":    "1 s",
	}
	if job.Restore != "" {
		config["execution.state-recovery.path"] = job.Restore
	}
	maps.Copy(config, job.Config)
	job.Config = config
	job.Class = cmp.Or(job.Class, "SinkJob")
	job.TransactionTimeout = cmp.Or(job.TransactionTimeout, 15*time.Minute)

	j := &RunningJob{Job: job, Flink: f, tb: tb, cluster: c}
	require.NoError(tb, f.call("submit", struct {
		Job
		Bootstrap string
	}{job, c.Addr}, &j.ID))
	j.Dir = filepath.Join(checkpoints, j.ID)
	tb.Cleanup(func() { _ = j.cancel() }) // fails if the test has killed the cluster
	return j
}
