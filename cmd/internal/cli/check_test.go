package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/cmd/internal/demo"
	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
)

func TestTheJobsOfOneFlinkClusterShareItsReading(t *testing.T) {
	var mu sync.Mutex
	requests := map[string]int{}
	flink := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		requests[r.URL.Path]++
		reply, known := map[string]string{
			"/jobs/overview":     `{"jobs":[{"jid":"1","name":"orders","state":"RUNNING"},{"jid":"2","name":"refunds","state":"CANCELED"}]}`,
			"/jobmanager/config": `[{"key":"checkpoint.timeout"}]`,
			"/jobs/1":            `{"state":"RUNNING"}`,
			"/jobs/2":            `{"state":"CANCELED"}`,
		}[r.URL.Path]
		if !known {
			reply = "{}"
		}
		fmt.Fprint(w, reply)
	}))
	defer flink.Close()
	kafka, err := demo.Start(t.Context())
	require.NoError(t, err)
	defer kafka.Close()

	config := filepath.Join(t.TempDir(), "f.yaml")
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, "jobs: [{flink: %q, job: orders}, {flink: %[1]q, job: refunds}]", flink.URL), 0o600))
	var out strings.Builder
	Run(t.Context(), []string{"check", "-b", kafka.Addr, "--config", config, "--observe", "0", "-o", "json"}, Streams{Out: &out, Err: &out})
	var doc render.Document
	require.NoError(t, json.Unmarshal([]byte(out.String()), &doc), &out)

	assert.Len(t, doc.Jobs, 2)
	assert.Equal(t, 1, strings.Count(out.String(), `"check": "job-unknown-key"`))
	assert.Equal(t, []inspect.Gap{{
		Reason: inspect.Unsupported, Scope: "job refunds (" + config + ":1)", Detail: "nothing runs that could be checked: job refunds is CANCELED",
	}}, doc.Gaps)
	flink.Close()
	for path, count := range requests {
		assert.Equal(t, 1, count, path)
	}
}

func TestAGroupOfTwoJobsIsNeitherOnes(t *testing.T) {
	c, err := configured("jobs: [{group: [flink, orders]}, {group: flink}]")
	require.NoError(t, err)
	assert.True(t, c.shared("flink"))
	assert.False(t, c.shared("orders"))
}
