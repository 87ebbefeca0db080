package e2e

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/fkinspect/kafkax/kafkatest"
)

var captureLogs = flag.Bool("capture-logs", false, "run the jobs behind testdata/logs, and replace those files")

// A logStage holds what one scenario needs. Its Flink is its own, so that the
// JVM's whole log is the scenario's.
type logStage struct {
	*testing.T
	kafka *kafkatest.Cluster
	flink *kafkatest.Flink
	job   kafkatest.Job
}

// logScenarios stage the faults whose logs are in testdata/logs. Where a log
// cannot show whether records were lost, the scenario asks Kafka.
var logScenarios = map[string]func(s *logStage){
	"healthy": func(s *logStage) {
		s.copyJob()
		s.job.Restore = s.start().AwaitCheckpoints(3).Stop()
		s.kafka.Produce(s, s.job.Params["Input"].(string), 0, 5)
		s.job.Restore = s.start().AwaitCheckpoints(3).Cancel().Status().Checkpoint
		s.start().AwaitCheckpoints(3).Stop()
	},
	"healthy-restore": func(s *logStage) {
		s.job.Parallelism = 2
		s.job.Restore = s.elsewhere().AwaitCheckpoints(3).Stop()
		s.job.Restore = s.start().AwaitCheckpoints(3).Cancel().Status().Checkpoint
		s.start().AwaitCheckpoints(3).Stop()
		require.Zero(s, s.kafka.Delivered(s, s.job.Topic).Lost)
	},
	"healthy-pooling": func(s *logStage) {
		s.onlyFlink2()
		s.job.Pooling = true
		s.job.Restore = s.start().AwaitCheckpoints(3).Stop()
		s.job.Restore = s.start().AwaitCheckpoints(3).Cancel().Status().Checkpoint
		s.start().AwaitCheckpoints(3).Stop()
		require.Zero(s, s.kafka.Delivered(s, s.job.Topic).Lost)
	},
	"timeout-over-limit": func(s *logStage) {
		s.job.TransactionTimeout = time.Hour
		awaitRestart(s.start())
	},
	"fenced-by-timeout": func(s *logStage) {
		s.job.TransactionTimeout, s.job.Interval = 2*time.Second, time.Hour
		awaitRestart(s.start())
	},
	"fenced-by-second-job": func(s *logStage) {
		first := s.start().AwaitCheckpoints(2)
		s.elsewhere()
		awaitRestart(first)
	},
	"dropped-commit": func(s *logStage) {
		// One record, and then nothing until its transaction has timed out.
		s.job.Rate, s.job.TransactionTimeout, s.job.Interval = 0.001, 2*time.Second, time.Hour
		job := s.start()
		s.kafka.AwaitState(s.T, s.job.Prefix+"-0-1", "CompleteAbort")
		job.Stop()
		require.Empty(s, s.kafka.ReadCommitted(s, s.job.Topic))
	},
	"dropped-commit-on-restore": func(s *logStage) {
		s.job.TransactionTimeout, s.job.HaltAt = 8*time.Second, 1
		dead := s.elsewhere()
		s.job.Restore, s.job.HaltAt = dead.AwaitHalt(), 0
		dead.Flink.Kill()
		s.kafka.AwaitState(s.T, s.job.Prefix+"-0-1", "CompleteAbort")
		s.start().AwaitCheckpoints(2).Stop()
		require.Positive(s, s.kafka.Delivered(s, s.job.Topic).Lost)
	},
	"duplicate-prefix": func(s *logStage) {
		s.onlyFlink2()
		s.start().AwaitCheckpoints(1)
		awaitRestart(s.start())
	},
	"expired-id": func(s *logStage) {
		s.kafka = kafkatest.Start(s, kafkatest.Kafka4, kafkatest.Options{Settings: map[string]string{
			"transactional.id.expiration.ms":                             "5000",
			"transaction.remove.expired.transaction.cleanup.interval.ms": "500",
		}})
		s.job.Topic, s.job.HaltAt, s.job.TransactionTimeout = s.kafka.Topic(s, 1), 1, 8*time.Second
		dead := s.elsewhere()
		s.job.Restore, s.job.HaltAt = dead.AwaitHalt(), 0
		dead.Flink.Kill()
		s.kafka.AwaitState(s.T, s.job.Prefix+"-0-1", "")
		awaitRestart(s.start())
	},
	"expired-checkpoint": func(s *logStage) {
		s.job.HaltAt = 1
		s.job.Config = map[string]string{"execution.checkpointing.timeout": "5 s", "execution.checkpointing.tolerable-failed-checkpoints": "0"}
		awaitRestart(s.start())
	},
	"changed-uid": func(s *logStage) {
		s.copyJob()
		s.job.Restore = s.start().AwaitCheckpoints(1).Stop()
		s.job.Params["SourceUID"] = "renamed"
		s.start().Await("its failure", func(status kafkatest.JobStatus) bool { return status.State == "FAILED" })
	},
	"no-slots": func(s *logStage) {
		s.flink = kafkatest.StartFlink(s, s.flink.Version, map[string]string{"taskmanager.numberOfTaskSlots": "1", "slot.request.timeout": "5 s"})
		s.job.Parallelism = 2
		awaitRestart(s.start())
	},
	"poison-record": func(s *logStage) {
		s.copyJob()
		s.job.Params["Poison"] = true
		awaitRestart(s.start())
	},
}

func TestCaptureLogs(t *testing.T) {
	if !*captureLogs {
		t.Skip("runs only with -capture-logs")
	}
	for _, version := range []kafkatest.FlinkVersion{kafkatest.Flink1, kafkatest.Flink2} {
		for name, scenario := range logScenarios {
			t.Run(string(version)+"/"+name, func(t *testing.T) {
				s := &logStage{T: t, kafka: kafkatest.Shared(t, kafkatest.Kafka4), flink: kafkatest.StartFlink(t, version, nil)}
				s.job = kafkatest.Job{Topic: s.kafka.Topic(t, 1), Prefix: name + "-" + strings.ReplaceAll(string(version), ".", ""), Rate: 20}
				scenario(s)
				s.save(kafkatest.Testdata("logs", string(version), name+".log.gz"))
			})
		}
	}
}

func (s *logStage) start() *kafkatest.RunningJob { return s.flink.Run(s, s.kafka, s.job) }

// elsewhere starts the job in another JVM, whose log is not kept.
func (s *logStage) elsewhere() *kafkatest.RunningJob {
	return kafkatest.StartFlink(s, s.flink.Version, nil).Run(s, s.kafka, s.job)
}

func (s *logStage) copyJob() {
	input := s.kafka.Topic(s, 1)
	s.kafka.Produce(s, input, 0, 5)
	s.job.Class, s.job.Params = "CopyJob", map[string]any{"Input": input, "SourceUID": "input"}
}

func (s *logStage) onlyFlink2() {
	if s.flink.Version != kafkatest.Flink2 {
		s.Skip("needs connector 5.0")
	}
}

func awaitRestart(job *kafkatest.RunningJob) {
	job.Await("a restart", func(s kafkatest.JobStatus) bool { return s.Restarts > 0 || s.State == "RESTARTING" })
}

// save writes the JVM's log, without the names of the machine that ran it.
func (s *logStage) save(path string) {
	s.flink.Kill()
	log, err := os.ReadFile(s.flink.LogFile)
	require.NoError(s, err)
	host, err := os.Hostname()
	require.NoError(s, err)
	home, err := os.UserHomeDir()
	require.NoError(s, err)
	log = regexp.MustCompile(regexp.QuoteMeta(os.TempDir())+`/flinktest-\d+`).ReplaceAll(log, []byte("/flink"))
	log = regexp.MustCompile(`\b`+regexp.QuoteMeta(host)+`\b`).ReplaceAll(log, []byte("flink-host"))
	log = bytes.ReplaceAll(log, []byte(home+"/"), []byte("/home/flink/"))

	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, err = zipper.Write(log)
	require.NoError(s, errors.Join(err, zipper.Close(), os.MkdirAll(filepath.Dir(path), 0o750)))
	require.NoError(s, os.WriteFile(path, packed.Bytes(), 0o600))
}
