package e2e

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/plan"
	"example.com/fkinspect/kafkax/kafkatest"
)

// txnFindings words the findings without their severity, which depends on how long the test has taken.
func txnFindings(r result) (kinds []string) {
	for _, f := range r.Findings {
		if strings.HasPrefix(f.Check, "txn-") {
			kinds = append(kinds, string(f.Confidence)+" "+f.Check)
		}
	}
	return kinds
}

// behindGateway returns the URL, with a password, of a gateway to Flink under a path prefix.
func behindGateway(t *testing.T, flink, password string) string {
	t.Helper()
	target, err := url.Parse(flink)
	require.NoError(t, err)
	proxy := http.StripPrefix("/flink", httputil.NewSingleHostReverseProxy(target))
	gateway := serveHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != "hunter2" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	return strings.Replace(gateway, "//", "//ops:"+password+"@", 1) + "/flink"
}

// A halted job is running and as silent as a dead one.
func TestFlinkTellsASilentJobFromADeadOne(t *testing.T) {
	kafkatest.EachFlink(t, func(t *testing.T, version kafkatest.FlinkVersion) {
		s := newStage(t, version, nil)
		job := s.start(kafkatest.Job{Rate: 5, HaltAt: 2, Interval: 300 * time.Millisecond})
		metadata := filepath.Join(strings.TrimPrefix(job.AwaitHalt(), "file:"), "_metadata")
		ask := []string{"txn", "--topic", job.Topic, "--max-age", "1ms", "--observe", "0"}
		assert.Equal(t, []string{"suspected txn-zombie", "suspected txn-zombie"}, txnFindings(report(t, s.kafka, ask...)))
		overdue := []string{"confirmed txn-overdue", "confirmed txn-overdue"}

		r := report(t, s.kafka, append(ask, "--flink", behindGateway(t, s.flink.URL, "hunter2"))...)
		require.Equal(t, overdue, txnFindings(r), r)
		assert.Equal(t, job.ID, r.Findings[0].Subject.JobID)
		assert.Regexp(t, `^fkinspect job --job \w+ --flink http://127.0.0.1:\d+/flink$`, r.Findings[0].NextCommand)
		assert.NotContains(t, r.String(), "hunter2")

		r = report(t, s.kafka, append(ask, "--flink", behindGateway(t, s.flink.URL, "hunter3"))...)
		assert.Contains(t, txnFindings(r), "suspected txn-zombie")
		require.Len(t, r.Gaps, 1)
		assert.Equal(t, inspect.Denied, r.Gaps[0].Reason)
		assert.NotContains(t, r.String(), "hunter3")

		// With its checkpoint out of reach, nothing ties the job to the prefix but the user's word.
		// Only the file moves, as Flink would make the job's directory again for its next checkpoint.
		require.NoError(t, os.Rename(metadata, metadata+".away"))
		r = report(t, s.kafka, asking(job, ask...)...)
		assert.Contains(t, txnFindings(r), "suspected txn-zombie")
		require.Len(t, r.Gaps, 1)
		assert.Contains(t, r.Gaps[0].Detail, "--job-prefix")
		assert.Equal(t, overdue, txnFindings(report(t, s.kafka, asking(job, append(ask, "--job-prefix", job.Prefix)...)...)))
		require.NoError(t, os.Rename(metadata+".away", metadata))

		commit := []string{"--checkpoint", job.Dir, "--yes"}
		write(t, s.kafka.Addr, "commit", asking(job, commit...)...).requireRefused(t, "may still commit")

		young := []string{"txn", "--topic", job.Topic, "--max-age", "1h"}
		job.Cancel()
		assert.Empty(t, txnFindings(report(t, s.kafka, young...)))
		assert.Equal(t, []string{"confirmed txn-zombie"}, txnFindings(report(t, s.kafka, asking(job, young...)...)))
		write(t, s.kafka.Addr, "commit", asking(job, commit...)...).requireAll(t, 1, plan.Done)
	})
}

func TestAbortWaitsForTheJobsEndAndNoLonger(t *testing.T) {
	kafkatest.EachFlink(t, func(t *testing.T, version kafkatest.FlinkVersion) {
		s := newStage(t, version, nil)
		job := s.start(kafkatest.Job{Rate: 20, Interval: 500 * time.Millisecond})
		savepoint := job.AwaitCheckpoints(1).Stop()
		running := s.start(kafkatest.Job{
			Topic: job.Topic, Prefix: job.Prefix, Rate: 20, Interval: 300 * time.Millisecond, Restore: savepoint,
			FailCheckpoints: [2]int64{job.Status().CheckpointID + 6, kafkatest.Forever},
		})
		running.Await("checkpoints to fail", func(s kafkatest.JobStatus) bool { return s.Failed >= 2 })
		abort := []string{"--prefix", job.Prefix, "--checkpoint", running.Dir, "--max-age", "1h", "--yes"}

		// Naming the job that has ended does not hide its successor.
		for _, named := range []*kafkatest.RunningJob{running, job} {
			write(t, s.kafka.Addr, "abort", asking(named, append(abort, "--accept-data-loss")...)...).requireRefused(t, "may still commit")
		}
		flags, _ := writeFlags(t, "abort")
		r := run(t, slices.Concat(flags, abort, []string{"-b", s.kafka.Addr, "--accept-data-loss", "--flink", behindGateway(t, s.flink.URL, "hunter3")})...)
		assert.Equal(t, 2, r.exit, r)
		assert.Contains(t, r.stderr, "401")

		running.Cancel()
		write(t, s.kafka.Addr, "abort", abort...).requireRefused(t, "has not been silent")
		unguided := write(t, s.kafka.Addr, "abort", asking(running, "--prefix", job.Prefix, "--dry-run")...)
		unguided.requireRefused(t, "Add --checkpoint")
		assert.Contains(t, unguided.Actions[0].NextCommand, "--checkpoint "+running.Status().Checkpoint+" --dry-run", "Flink knows the path")
		done := write(t, s.kafka.Addr, "abort", asking(running, abort...)...)
		done.requireAll(t, max(1, len(done.Actions)), plan.Done)
		assert.Zero(t, withheld(t, s.kafka, job.Topic))

		s.start(kafkatest.Job{Topic: job.Topic, Prefix: job.Prefix, Rate: 20, Restore: running.Status().Checkpoint}).AwaitCheckpoints(1).Stop()
		delivered := s.kafka.Delivered(t, job.Topic)
		assert.Equal(t, kafkatest.Delivery{Records: delivered.Records}, delivered)
	})
}
