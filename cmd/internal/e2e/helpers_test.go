package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/fkinspect/kafkax/kafkatest"
)

func writeFile(t *testing.T, name, format string, args ...any) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, format, args...), 0o600))
	return path
}

func full() bool { return os.Getenv("FKINSPECT_TEST_FULL") == "1" }

func skipUnlessFull(t *testing.T) {
	t.Helper()
	if !full() {
		t.Skip("slow; set FKINSPECT_TEST_FULL=1")
	}
}

// ago returns n times a second apart, the last of them this long ago.
func ago(n int, d time.Duration) []time.Time {
	return kafkatest.Spread(n, time.Second, time.Now().Add(-d))
}

// standAt gives a new group these offsets on the partitions of a topic, from 0 up.
func standAt(t *testing.T, c *kafkatest.Cluster, topic string, offsets ...int64) (group string) {
	t.Helper()
	group = kafkatest.Name("group")
	for partition, offset := range offsets {
		c.Commit(t, group, topic, int32(partition), offset)
	}
	return group
}

// capturedMetadata returns the _metadata file of a checkpoint in testdata/checkpoints.
func capturedMetadata(t *testing.T, capture string) string {
	t.Helper()
	files, _ := filepath.Glob(kafkatest.Testdata("checkpoints", capture, "*", "chk-1", "_metadata"))
	require.Len(t, files, 1)
	return files[0]
}

func serveHTTP(t *testing.T, handler http.Handler) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func fetch(ctx context.Context, addr, path string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+addr+path, nil)
	if err != nil {
		return "", err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if resp.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s", resp.Status, body)
	}
	return string(body), err
}
