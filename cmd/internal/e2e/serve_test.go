package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/cmd/internal/cli"
	"example.com/fkinspect/cmd/internal/demo"
	"example.com/fkinspect/kafkax/kafkatest"
)

// A server is a running fkinspect serve.
type server struct {
	*testing.T
	addr, log string
}

func startServe(t *testing.T, args ...string) server {
	t.Helper()
	s := server{T: t, addr: kafkatest.FreeAddr(), log: filepath.Join(t.TempDir(), "stderr")}
	stderr, err := os.Create(s.log)
	require.NoError(t, err)
	exit := make(chan int)
	go func() {
		exit <- cli.Run(t.Context(), append([]string{"serve", "--listen", s.addr}, args...), cli.Streams{Out: io.Discard, Err: stderr})
	}()
	t.Cleanup(func() {
		assert.Equal(t, 0, <-exit)
		assert.NoError(t, stderr.Close())
	})
	kafkatest.Await(t, "the first round", func() error { _, err := fetch(t.Context(), s.addr, "/healthz"); return err })
	return s
}

func (s server) get(path string) string {
	s.Helper()
	body, err := fetch(s.Context(), s.addr, path)
	require.NoError(s, err)
	return body
}

// valueOf returns the value of the first series that begins so, or -1.
func valueOf(metrics, series string) float64 {
	for line := range strings.Lines(metrics) {
		if strings.HasPrefix(line, series) {
			value, _ := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64)
			return value
		}
	}
	return -1
}

const (
	goodRounds   = `fkinspect_rounds_total{result="ok"}`
	failedRounds = `fkinspect_rounds_total{result="failed"}`
	hangSeries   = `fkinspect_findings{article="hanging-transaction"`
)

// awaitMore waits until a counter has risen by n, and calls each with every scrape.
func (s server) awaitMore(counter string, n float64, each func(metrics string)) {
	s.Helper()
	from := valueOf(s.get("/metrics"), counter)
	kafkatest.Await(s, counter, func() error {
		metrics := s.get("/metrics")
		if each(metrics); valueOf(metrics, counter) < from+n {
			return fmt.Errorf("it is at %v", valueOf(metrics, counter))
		}
		return nil
	})
}

func startDemo(t *testing.T) *demo.Cluster {
	t.Helper()
	staged, err := demo.Start(t.Context())
	require.NoError(t, err)
	return staged
}

func TestRequestsToServeNeverReachKafka(t *testing.T) {
	t.Parallel()
	staged := startDemo(t)
	defer staged.Close()
	s := startServe(t, "-b", staged.Addr, "--observe", "0", "--interval", "1h", "--verbose")
	requests := func() int {
		log, err := os.ReadFile(s.log)
		require.NoError(t, err)
		return strings.Count(string(log), "msg=request")
	}
	before := requests()
	require.Positive(t, before)
	for range 10 {
		assert.Contains(t, s.get("/metrics"), hangSeries)
		assert.Contains(t, s.get("/"), "root cause first")
		assert.Contains(t, s.get("/report.json"), `"txn-hanging"`)
	}
	assert.Equal(t, before, requests())
}

func TestAFailedRoundLeavesTheFiguresAndSaysSo(t *testing.T) {
	t.Parallel()
	staged := startDemo(t)
	s := startServe(t, "-b", staged.Addr, "--observe", "0", "--interval", "20ms")
	staged.Close()
	s.awaitMore(failedRounds, 2, func(metrics string) { require.Contains(t, metrics, hangSeries) })

	metrics := s.get("/metrics")
	assert.Contains(t, metrics, "\nfkinspect_up 0\n")
	assert.Contains(t, metrics, `fkinspect_blocked_offsets{partition="1",topic="payments"} 902`)
	assert.Positive(t, valueOf(metrics, `fkinspect_gaps{reason="unreachable"}`))
	assert.Less(t, valueOf(metrics, "fkinspect_report_timestamp_seconds"), float64(time.Now().Unix()+1))
	assert.Contains(t, s.get("/"), "<h1>Stale: the last round failed.")
}

func TestPrometheusAlertsOnAHangUntilItIsAborted(t *testing.T) {
	t.Parallel()
	c := kafkatest.Shared(t, kafkatest.Kafka4)
	for _, program := range []string{"prometheus", "promtool"} {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "true" {
			t.Skip(program, "is not installed")
		}
	}
	topic := c.Topic(t, 1)
	c.Commit(t, kafkatest.Name("billing"), topic, 0, 0)
	c.Writer(t, kafkatest.Name("hung")).Hang(topic, 0, 3)
	s := startServe(t, "-b", c.Addr, "--observe", "0", "--interval", "1s")

	rules, err := filepath.Abs("../../../docs/alerts.yml")
	require.NoError(t, err)
	promtool := func(stdin string, args ...string) {
		cmd := exec.CommandContext(t.Context(), "promtool", args...)
		cmd.Stdin = strings.NewReader(stdin)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, string(out))
	}
	promtool("", "check", "rules", rules)
	promtool("", "test", "rules", kafkatest.Testdata("alerts_test.yml"))
	promtool(s.get("/metrics"), "check", "metrics")
	promtool(run(t, "demo", "-o", "prometheus").stdout, "check", "metrics")

	config := writeFile(t, "prometheus.yml", `
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [%q]
scrape_configs: [{job_name: fkinspect, static_configs: [{targets: [%q]}]}]
`, rules, s.addr)
	addr, dir := kafkatest.FreeAddr(), t.TempDir()
	prometheus, err := kafkatest.Spawn(exec.CommandContext(t.Context(), "prometheus",
		"--config.file="+config, "--storage.tsdb.path="+dir, "--web.listen-address="+addr), filepath.Join(dir, "log"))
	require.NoError(t, err)
	defer prometheus.Kill()

	awaitAlert := func(want string) {
		require.NoError(t, prometheus.Await(func() error {
			summary, err := firing(t.Context(), addr, topic)
			if err == nil && summary != want {
				return fmt.Errorf("the alert is %q, not %q", summary, want)
			}
			return err
		}))
	}
	awaitAlert("txn-hanging, topic " + topic)
	aborted := write(t, c.Addr, "abort", "--topic", topic, "--partition", "0", "--yes")
	require.Equal(t, 0, aborted.exit, aborted)
	awaitAlert("")
	assert.Contains(t, s.get("/metrics"), "\nfkinspect_up 1\n")
}

// firing returns the summary of the alert about a hang on the topic, or "".
func firing(ctx context.Context, prometheus, topic string) (string, error) {
	body, err := fetch(ctx, prometheus, "/api/v1/alerts")
	if err != nil {
		return "", err
	}
	var reply struct {
		Data struct {
			Alerts []struct {
				State               string
				Labels, Annotations map[string]string
			}
		}
	}
	err = json.Unmarshal([]byte(body), &reply)
	for _, alert := range reply.Data.Alerts {
		if alert.State == "firing" && alert.Labels["check"] == "txn-hanging" && alert.Labels["topic"] == topic {
			return alert.Annotations["summary"], nil
		}
	}
	return "", err
}

// footprint measures the whole process, so its tests are not parallel. The least
// of several readings is the one between two rounds.
func (s server) footprint(readings int) (goroutines int, heap uint64) {
	s.Helper()
	goroutines, heap = 1<<30, 1<<40
	for range readings {
		s.awaitMore(goodRounds, 1, s.showsTheHang)
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		goroutines, heap = min(goroutines, runtime.NumGoroutine()), min(heap, stats.HeapAlloc)
	}
	metrics := s.get("/metrics")
	s.Logf("%v rounds, %v failed: %d goroutines, %d KiB, %v files",
		valueOf(metrics, goodRounds), valueOf(metrics, failedRounds), goroutines, heap>>10, valueOf(metrics, "process_open_fds"))
	return goroutines, heap
}

func (s server) showsTheHang(metrics string) { require.Contains(s, metrics, hangSeries) }

func TestRoundsLeaveNoGoroutineBehind(t *testing.T) {
	staged := startDemo(t)
	defer staged.Close()
	config := writeFile(t, "fkinspect.yaml", "jobs: [{flink: %q}, {topic: page-views}]", staged.Flink)
	s := startServe(t, "-b", staged.Addr, "--config", config, "--observe", "0", "--interval", "100ms")
	before, _ := s.footprint(3)
	kafkatest.Await(t, "the goroutines of ten more rounds to end", func() error {
		if rounds, now := valueOf(s.get("/metrics"), goodRounds), runtime.NumGoroutine(); rounds < 14 || now > before+5 {
			return fmt.Errorf("%d goroutines have become %d after %v rounds", before, now, rounds)
		}
		return nil
	})
}

func TestServeStaysFlatThroughBrokerRestarts(t *testing.T) {
	skipUnlessFull(t)
	c := kafkatest.Start(t, kafkatest.Kafka4, kafkatest.Options{Brokers: 2})
	hung, busy := c.TopicOn(t, []int32{c.Brokers[1].ID}), c.Topic(t, 4)
	c.Commit(t, "billing", busy, 0, 0)
	c.Writer(t, "hung").Hang(hung, 0, 3)
	c.Busy(t, kafkatest.Load{ID: "busy", Topic: busy, Partitions: 4, Every: 200 * time.Millisecond})
	s := startServe(t, "-b", c.Brokers[0].Addr, "--observe", "0", "--interval", "1ms", "--timeout", "6s")

	s.awaitMore(goodRounds, 100, s.showsTheHang)
	goroutines, heap := s.footprint(30)

	// Without the second broker a round has gaps, and without the first it fails.
	for i, counter := range []string{failedRounds, goodRounds, failedRounds, goodRounds} {
		broker := c.Brokers[i%2]
		broker.Kill()
		s.awaitMore(counter, 10, s.showsTheHang)
		require.NoError(t, broker.Start())
		c.AwaitLeaders(t, hung)
		s.awaitMore(goodRounds, 250, s.showsTheHang)
	}
	goroutinesAfter, heapAfter := s.footprint(30)
	assert.LessOrEqual(t, goroutinesAfter, goroutines+15)
	assert.Less(t, heapAfter, heap+1<<20)
}
