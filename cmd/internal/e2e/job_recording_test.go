package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/kafkax/kafkatest"
)

// A recording is what Flink answered during one run. Its file has a line for each reply.
type recording struct {
	Job string

	mu      sync.Mutex
	replies map[string][]reply // by request, in order
}

type reply struct {
	Get    string          `json:"get"`
	Status int             `json:"status"`
	Body   json.RawMessage `json:"body"`
}

func recordingPath(version kafkatest.FlinkVersion, scene string) string {
	return kafkatest.Testdata("rest", string(version), scene+".jsonl")
}

func (r *recording) add(next reply) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.replies == nil {
		r.replies = map[string][]reply{}
	}
	r.replies[next.Get] = append(r.replies[next.Get], next)
}

// record returns the URL of a proxy to Flink that records its replies, and allows only GET.
func (r *recording) record(t *testing.T, flink string) string {
	t.Helper()
	target, err := url.Parse(flink)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(resp *http.Response) error {
		assert.Equal(t, http.MethodGet, resp.Request.Method)
		body, err := io.ReadAll(resp.Body)
		resp.Body = io.NopCloser(bytes.NewReader(body))
		r.add(reply{resp.Request.URL.RequestURI(), resp.StatusCode, body})
		return err
	}
	return serveHTTP(t, proxy)
}

// ServeHTTP gives the replies to each request in order, and then repeats the last.
func (r *recording) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	replies := r.replies[req.URL.RequestURI()]
	if len(replies) == 0 {
		http.Error(w, "not recorded", http.StatusNotImplemented)
		return
	}
	if len(replies) > 1 {
		r.replies[req.URL.RequestURI()] = replies[1:]
	}
	w.WriteHeader(replies[0].Status)
	_, _ = w.Write(replies[0].Body)
}

func loadRecording(t *testing.T, path string) *recording {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	r := &recording{}
	for line := range bytes.Lines(content) {
		var reply reply
		require.NoError(t, json.Unmarshal(line, &reply))
		r.add(reply)
		if job, ok := strings.CutSuffix(reply.Get, "/exceptions"); ok {
			r.Job = strings.TrimPrefix(job, "/jobs/")
		}
	}
	return r
}

func (r *recording) save(t *testing.T, path string) {
	t.Helper()
	var file bytes.Buffer
	encoder := json.NewEncoder(&file)
	encoder.SetEscapeHTML(false)
	for _, request := range slices.Sorted(maps.Keys(r.replies)) {
		for _, reply := range r.replies[request] {
			var body any
			decoder := json.NewDecoder(bytes.NewReader(reply.Body))
			decoder.UseNumber()
			require.NoError(t, decoder.Decode(&body))
			require.NoError(t, encoder.Encode(map[string]any{"get": request, "status": reply.Status, "body": r.trim(body)}))
		}
	}
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o750))
	require.NoError(t, os.WriteFile(path, file.Bytes(), 0o600))
}

var (
	bulkyFields  = []string{"aggregated", "summary", "status-counts", "concurrentExceptions", "all-exceptions", "root-exception"}
	bulkyMetrics = regexp.MustCompile(`KafkaConsumer|KafkaProducer|Shuffle|uffers|mailbox|Bytes|PerSecond`)
	deepFrames   = regexp.MustCompile(`((?:\n\tat .*){3})(?:\n\tat .*)+`)
	testDir      = regexp.MustCompile(`/[^:]*/flinktest-\d+`)
)

// trim drops other jobs and the bulk that nothing reads, and hides the machine.
func (r *recording) trim(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			switch {
			case slices.Contains(bulkyFields, name):
				delete(value, name)
			case name == "host", name == "endpoint", name == "location":
				value[name] = "taskmanager"
			default:
				value[name] = r.trim(field)
			}
		}
	case []any:
		kept := []any{}
		for _, element := range value {
			fields, _ := element.(map[string]any)
			if (fields["jid"] == nil || fields["jid"] == r.Job) && !bulkyMetrics.MatchString(fmt.Sprint(fields["id"])) {
				kept = append(kept, r.trim(element))
			}
		}
		return kept
	case string:
		return testDir.ReplaceAllString(deepFrames.ReplaceAllString(value, "$1"), "/flink")
	}
	return value
}
