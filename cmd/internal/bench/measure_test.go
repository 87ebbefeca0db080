package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/kafkax/kafkatest"
)

func TestMain(m *testing.M) { kafkatest.Main(m) }

// warmUps is the number of untimed runs, in which the brokers compile what they will be timed on.
const warmUps = 10

// A job is the processes that do one piece of work, one after another.
type job struct {
	commands [][]string
	// expect must be in their output. A quick wrong answer is no result.
	expect string
}

// fkinspect returns the job of running fkinspect.
func fkinspect(b *testing.B, expect string, args ...string) job {
	b.Helper()
	return job{commands: [][]string{append([]string{kafkatest.Program(b)}, args...)}, expect: expect}
}

// kafkaTool returns the command line of one of Kafka's tools, with the JVM options of kafka-run-class.sh.
func kafkaTool(b *testing.B, class string, args ...string) []string {
	b.Helper()
	classpath, err := kafkatest.KafkaClasspath(kafkatest.Kafka4)
	require.NoError(b, err)
	return append([]string{
		"java", "-Xmx256M", "-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", classpath, class,
	}, args...)
}

// compare times our job and the peer's in turns, and reports the medians, their ratio and the peak memory.
func compare(b *testing.B, ours, peer job) {
	b.Helper()
	ours.warmUp(b)
	peer.run(b)

	var ourTimes, peerTimes []time.Duration
	var ourPeak, peerPeak float64
	for b.Loop() {
		took, peak := ours.run(b)
		ourTimes, ourPeak = append(ourTimes, took), max(ourPeak, peak)
		took, peak = peer.run(b)
		peerTimes, peerPeak = append(peerTimes, took), max(peerPeak, peak)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ourTimes), "ms")
	b.ReportMetric(ourPeak, "MiB")
	b.ReportMetric(median(peerTimes), "peer-ms")
	b.ReportMetric(peerPeak, "peer-MiB")
	b.ReportMetric(median(peerTimes)/median(ourTimes), "times-faster")
}

// alone times a job that has no peer, and reports its peak memory and its median, which it returns in seconds.
func alone(b *testing.B, ours job) (seconds float64) {
	b.Helper()
	var times []time.Duration
	var peak float64
	for b.Loop() {
		took, memory := ours.run(b)
		times, peak = append(times, took), max(peak, memory)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times), "ms")
	b.ReportMetric(peak, "MiB")
	return median(times) / 1000
}

func (j job) warmUp(b *testing.B) {
	b.Helper()
	for range warmUps {
		j.run(b)
	}
}

// run returns the wall time and the peak resident memory in MiB. GNU time
// measures the memory, because Linux would add this process's to a child of its own.
func (j job) run(b *testing.B) (took time.Duration, peak float64) {
	b.Helper()
	usageFile := filepath.Join(b.TempDir(), "usage")
	var output []byte
	for _, command := range j.commands {
		cmd := exec.CommandContext(b.Context(), "time", append([]string{"--quiet", "--format=%M", "--output=" + usageFile}, command...)...)
		start := time.Now()
		out, err := cmd.CombinedOutput()
		took += time.Since(start)
		require.Contains(b, []int{0, 1}, cmd.ProcessState.ExitCode(), "%v: %v\n%.2000s", command, err, out)
		output = append(output, out...)

		usage, err := os.ReadFile(usageFile)
		require.NoError(b, err)
		kib, err := strconv.ParseFloat(strings.TrimSpace(string(usage)), 64)
		require.NoError(b, err)
		peak = max(peak, kib/1024)
	}
	if !strings.Contains(string(output), j.expect) {
		b.Fatalf("%q is not in the output of %v:\n%.2000s", j.expect, j.commands, output)
	}
	return took, peak
}

func median(times []time.Duration) (milliseconds float64) {
	return inspect.UpperMedian(times).Seconds() * 1000
}
