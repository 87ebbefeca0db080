package rest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/job"
)

// lazyFlink runs a source and a window, and caches their metrics as Flink does.
// Partition 0 is silent, and holds the watermark unless the job is healthy.
type lazyFlink struct {
	healthy    bool
	partitions int
	refresh    time.Duration // 0 never refreshes
	refused    string        // the end of a path

	mu              sync.Mutex
	started, cached time.Time
	fetching        time.Time
	requests        int
}

func (f *lazyFlink) RoundTrip(r *http.Request) (*http.Response, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.requests++
	if time.Since(f.fetching) > 100*time.Millisecond {
		f.cached = f.fetching
	}
	if f.refresh > 0 && time.Since(f.fetching) > f.refresh {
		f.fetching = time.Now()
	}
	w := httptest.NewRecorder()
	switch {
	case len(r.URL.RequestURI()) > 4096:
		w.WriteHeader(http.StatusNotFound)
	case f.refused != "" && strings.HasSuffix(r.URL.Path, f.refused):
		w.WriteHeader(http.StatusForbidden)
	default:
		fmt.Fprint(w, f.answer(r.URL.Path, r.URL.Query().Get("get")))
	}
	return w.Result(), nil
}

func (f *lazyFlink) answer(path, get string) string {
	age := f.cached.Sub(f.started).Milliseconds()
	switch {
	case path == "/jobs/overview":
		return `{"jobs":[{"jid":"1","name":"orders","state":"RUNNING"}]}`
	case path == "/jobmanager/config":
		return `[]`
	case path == "/jobs/1":
		return fmt.Sprintf(`{"state":"RUNNING","now":%d,"vertices":[{"id":"source","tasks":{"RUNNING":1}},{"id":"window","tasks":{"RUNNING":1}}],
			"plan":{"nodes":[{"id":"window","description":"EventTimeTrigger","inputs":[{"id":"source"}]}]}}`, time.Now().UnixMilli())
	case strings.HasSuffix(path, "/source"), strings.HasSuffix(path, "/window"):
		return fmt.Sprintf(`{"now":%d,"subtasks":[{"status":"RUNNING","status-duration":{"RUNNING":%d},
			"metrics":{"read-records-complete":true,"write-records":%d,"accumulated-idle-time":%[3]d}}]}`,
			time.Now().UnixMilli(), time.Since(f.started).Milliseconds(), age)
	case strings.HasSuffix(path, "/window/subtasks/metrics") && f.healthy:
		return fmt.Sprintf(`[{"id":"currentInputWatermark","min":%d}]`, f.cached.UnixMilli())
	case strings.HasSuffix(path, "/window/subtasks/metrics"):
		return `[{"id":"currentInputWatermark","min":-9.223372036854776E18,"sum":"-Infinity"}]`
	case strings.HasSuffix(path, "/source/subtasks/metrics"):
		names := strings.Split(get, ",")
		if get == "" {
			names = make([]string, f.partitions)
			for i := range names {
				names[i] = fmt.Sprintf("Source__é&+.KafkaSourceReader.topic.clicks.partition.%d.currentOffset", i)
			}
		}
		for i, name := range names {
			offset := age
			if strings.Contains(name, ".0.") {
				offset = -1
			}
			names[i] = fmt.Sprintf(`{"id":%q,"max":%d}`, name, offset)
		}
		return "[" + strings.Join(names, ",") + "]"
	}
	return `{}`
}

type collected struct {
	findings []inspect.Finding
	gaps     []inspect.Gap
	took     time.Duration
}

// collect reads a job that started a day ago, and whose metrics were last fetched an hour ago.
func (f *lazyFlink) collect(t *testing.T, observe time.Duration) (c collected) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		f.started, f.fetching = start.Add(-24*time.Hour), start.Add(-time.Hour)
		client, err := New(Config{URL: "flink.invalid"})
		require.NoError(t, err)
		client.http.Transport = f
		snapshot, gaps, err := client.Collect(t.Context(), job.Query{Observe: observe, IdleAfter: 5 * time.Minute}, func() {})
		require.NoError(t, err)
		c = collected{job.Checks.Run(snapshot), gaps, time.Since(start)}
	})
	return c
}

func TestHealthyJobNeedsOneSampleAndNoSplits(t *testing.T) {
	flink := &lazyFlink{healthy: true, partitions: 10_000, refresh: 10 * time.Second}
	got := flink.collect(t, 15*time.Second)
	assert.Empty(t, got.findings)
	assert.Empty(t, got.gaps)
	assert.Less(t, got.took, time.Second)
	assert.Less(t, flink.requests, 20)
}

func TestStallIsFoundAmongManySplits(t *testing.T) {
	got := (&lazyFlink{partitions: 10_000, refresh: 10 * time.Second}).collect(t, 15*time.Second)
	assert.Empty(t, got.gaps)
	require.Len(t, got.findings, 1)
	assert.Contains(t, got.findings[0].Summary, "Nothing arrives from clicks-0.")
}

func TestWhatIsUnreadIsAGapAndNoFinding(t *testing.T) {
	for name, test := range map[string]struct {
		flink  *lazyFlink
		reason inspect.GapReason
		detail string
	}{
		"no second sample": {&lazyFlink{refresh: time.Minute}, inspect.Limit, "--observe"},
		"old metrics":      {&lazyFlink{}, inspect.Unreachable, "none that are recent"},
		"no metrics":       {&lazyFlink{refresh: time.Second, refused: "/metrics"}, inspect.Denied, "its metrics"},
		"no checkpoints":   {&lazyFlink{refresh: time.Second, healthy: true, refused: "/checkpoints"}, inspect.Denied, "its checkpoints"},
		"no exceptions":    {&lazyFlink{refresh: time.Second, healthy: true, refused: "/exceptions"}, inspect.Denied, "its exceptions"},
		"no configuration": {&lazyFlink{refresh: time.Second, healthy: true, refused: "manager/config"}, inspect.Denied, "its configuration"},
		"no job":           {&lazyFlink{refused: "/jobs/1"}, inspect.Denied, "its state"},
	} {
		t.Run(name, func(t *testing.T) {
			got := test.flink.collect(t, 15*time.Second)
			assert.Empty(t, got.findings)
			require.Len(t, got.gaps, 1)
			assert.Equal(t, test.reason, got.gaps[0].Reason)
			assert.Contains(t, got.gaps[0].Detail, test.detail)
		})
	}
}
