package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/shell"

	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/plan"
	"example.com/fkinspect/kafkax/kafkatest"
)

// A crash is a job that died between a checkpoint and its commit. Each of its
// two subtasks has left one promised transaction and one later one.
type crash struct {
	*kafkatest.RunningJob
	cluster *kafkatest.Cluster
	cure    func(*testing.T, crash)
}

func TestCrashBetweenCheckpointAndCommit(t *testing.T) {
	kafkatest.EachFlink(t, func(t *testing.T, version kafkatest.FlinkVersion) {
		flink := kafkatest.StartFlink(t, version, nil)
		crashes := map[string]crash{}
		stage := func(name string, c *kafkatest.Cluster, pooling bool, cure func(*testing.T, crash)) {
			crashes[name] = crash{cluster: c, cure: cure, RunningJob: flink.Run(t, c, kafkatest.Job{
				Topic: c.Topic(t, 2), Prefix: kafkatest.Name("crash"), Pooling: pooling, Parallelism: 2, Rate: 10, HaltAt: 3,
				Interval: 500 * time.Millisecond, Config: map[string]string{"execution.checkpointing.num-retained": "2"},
			})}
		}
		for name, cluster := range writeClusters {
			stage(name, cluster(t), false, commitThenAbort)
			if version == kafkatest.Flink2 {
				stage(name+"-pooling", cluster(t), true, commitThenAbort)
			}
		}
		stage("forced", kafkatest.Shared(t, kafkatest.Kafka4), false, abortRegardless)
		stage("pasted", kafkatest.Shared(t, kafkatest.Kafka4), false, followTheNextLines)
		for _, job := range crashes {
			job.AwaitHalt()
		}
		flink.Kill()
		awaitSilence()

		for name, job := range crashes {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				job.cure(t, job)
			})
		}
	})
}

// restore runs the job again from a checkpoint, and returns what it has delivered in all.
func (job crash) restore(t *testing.T, from string) kafkatest.Delivery {
	t.Helper()
	before := job.cluster.Delivered(t, job.Topic)
	kafkatest.SharedFlink(t, job.Flink.Version).Run(t, job.cluster, kafkatest.Job{
		Topic: job.Topic, Prefix: job.Prefix, Pooling: job.Pooling, Parallelism: 2, Rate: 10, Interval: job.Interval, Restore: from,
	}).AwaitCheckpoints(1).Stop()
	after := job.cluster.Delivered(t, job.Topic)
	require.Greater(t, after.Records, before.Records)
	return after
}

func commitThenAbort(t *testing.T, job crash) {
	c, addr := job.cluster, job.cluster.Addr
	r := report(t, c, "checkpoint", job.Dir, "--observe", "0")
	require.Len(t, r.of("checkpoint-owed"), 2, r)
	assert.Equal(t, 1, r.exit)
	assert.Equal(t, []string{job.Prefix}, r.Checkpoint.Prefixes)
	latest := r.Checkpoint.Path

	owed := map[bool]int{}
	for _, row := range report(t, c, "txn", "--topic", job.Topic, "--checkpoint", job.Dir, "--observe", "0").Transactions {
		owed[*row.Owed]++
	}
	assert.Equal(t, map[bool]int{true: 2, false: 2}, owed)

	write(t, addr, "abort", "--prefix", job.Prefix, "--yes").requireRefused(t, "--checkpoint")
	write(t, addr, "abort", "--prefix", job.Prefix, "--yes", "--checkpoint", job.Dir).requireRefused(t, "aborting it loses them")
	if older := job.Dir + "/chk-2"; exists(older + "/_metadata") {
		write(t, addr, "abort", "--prefix", job.Prefix, "--yes", "--checkpoint", older).requireRefused(t, "newer checkpoint")
		write(t, addr, "commit", "--yes", "--checkpoint", older).requireRefused(t, "newer checkpoint")
	}

	delivered := c.Delivered(t, job.Topic).Records
	committed := write(t, addr, "commit", "--checkpoint", job.Dir, "--yes").requireAll(t, 2, plan.Done)
	assert.Equal(t, []string{"EndTxn v4", "EndTxn v4"}, committed.requests())
	assert.Contains(t, committed.Plan.Afterwards, "must then be restored from")
	assert.Greater(t, c.Delivered(t, job.Topic).Records, delivered)
	write(t, addr, "commit", "--checkpoint", job.Dir, "--yes").requireAll(t, 0, plan.Done)
	assert.Positive(t, withheld(t, c, job.Topic), "the later transactions are still open")

	write(t, addr, "abort", "--prefix", job.Prefix, "--checkpoint", job.Dir, "--yes").requireAll(t, 2, plan.Done)
	assert.Zero(t, withheld(t, c, job.Topic))
	r = report(t, c, "checkpoint", job.Dir)
	assert.Equal(t, 0, r.exit, r)
	assert.Equal(t, checkpoint.Committed, r.Checkpoint.Transactions[0].Fate)

	all := job.restore(t, filepath.Dir(latest))
	assert.Equal(t, kafkatest.Delivery{Records: all.Records}, all, "every record exactly once")
}

// followTheNextLines frees the readers with the printed commands, and confirms those that write.
func followTheNextLines(t *testing.T, job crash) {
	next := report(t, job.cluster, "checkpoint", job.Dir, "--observe", "0").of("checkpoint-owed")[0].NextCommand
	auditLog := filepath.Join(t.TempDir(), "audit.jsonl")
	for _, outcome := range []plan.Outcome{plan.Planned, plan.Done, plan.Planned, plan.Done} {
		words, err := shell.Fields(next, nil)
		require.NoError(t, err)
		if words[1] == "abort" {
			words = append(words, "--max-age", silence.String())
		}
		w := written{result: run(t, append(words[1:], "--yes", "--audit-log", auditLog, "--observe", "100ms", "--timeout", "2m", "-o", "json")...)}
		w.decode(t)
		next = w.requireAll(t, 2, outcome).Plan.NextCommand
	}
	assert.Equal(t, "fkinspect txn --topic "+job.Topic+" -b "+job.cluster.Addr, next)
	assert.Zero(t, withheld(t, job.cluster, job.Topic))
	assert.Empty(t, report(t, job.cluster, "checkpoint", job.Dir).Findings, "all that was promised is committed")
}

// abortRegardless shows what the refusals prevent.
func abortRegardless(t *testing.T, job crash) {
	write(t, job.cluster.Addr, "abort", "--prefix", job.Prefix, "--yes", "--accept-data-loss").requireAll(t, 4, plan.Done)
	r := report(t, job.cluster, "checkpoint", job.Dir)
	assert.Len(t, r.of("checkpoint-txn-lost"), 2, r)
	nothing := write(t, job.cluster.Addr, "commit", "--checkpoint", job.Dir, "--yes")
	assert.Empty(t, nothing.Actions)
	assert.Equal(t, 1, nothing.exit, "nothing to commit is no comfort when it is lost")

	assert.Positive(t, job.restore(t, filepath.Dir(r.Checkpoint.Path)).Lost)
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

func TestARunningJobAndItsOldCheckpointsAreRefused(t *testing.T) {
	kafkatest.EachFlink(t, func(t *testing.T, version kafkatest.FlinkVersion) {
		c := kafkatest.Shared(t, kafkatest.Kafka4)
		spec := kafkatest.Job{Topic: c.Topic(t, 1), Prefix: kafkatest.Name("live"), Rate: 20, Interval: 300 * time.Millisecond}
		spec.Pooling = version == kafkatest.Flink2
		flink := kafkatest.SharedFlink(t, version)
		first := flink.Run(t, c, spec).AwaitCheckpoints(2).Cancel()

		// With no checkpoint to come, a savepoint's transaction stays open while the job runs on.
		spec.Restore, spec.Interval = first.Status().Checkpoint, 1000*time.Hour
		second := flink.Run(t, c, spec)
		second.Await("its first records", func(kafkatest.JobStatus) bool {
			return strings.Count(second.Log(), "INITIALIZING to RUNNING") == 2 && withheld(t, c, spec.Topic) > 0 // the task's word and the job's
		})
		savepoint := second.Savepoint()
		write(t, c.Addr, "commit", "--checkpoint", savepoint, "--yes", "--observe", "1m").requireRefused(t, "is running")
		write(t, c.Addr, "abort", "--prefix", spec.Prefix, "--checkpoint", savepoint, "--yes", "--observe", "1m").requireRefused(t, "is running")
		second.Cancel()

		// The first job's directory has nothing newer in it, yet a third job has gone on and died.
		spec.Restore, spec.Interval, spec.HaltAt = savepoint, 300*time.Millisecond, first.Status().CheckpointID+8
		third := flink.Run(t, c, spec)
		third.AwaitHalt()
		third.Cancel()
		awaitSilence()
		write(t, c.Addr, "abort", "--prefix", spec.Prefix, "--checkpoint", first.Dir, "--yes").requireRefused(t, third.ID)
		write(t, c.Addr, "commit", "--checkpoint", first.Dir, "--yes").requireRefused(t, third.ID)
		apart := filepath.Join(t.TempDir(), first.ID)
		require.NoError(t, os.CopyFS(apart, os.DirFS(first.Dir)))
		write(t, c.Addr, "abort", "--prefix", spec.Prefix, "--checkpoint", apart, "--yes").requireRefused(t, "The job went on")
		write(t, c.Addr, "commit", "--checkpoint", third.Dir, "--yes").requireAll(t, 1, plan.Done)
	})
}
