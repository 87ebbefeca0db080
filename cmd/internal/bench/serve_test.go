package bench

import (
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/fkinspect/kafkax/kafkatest"
)

// BenchmarkServe times a scrape and the page, in the client. A round is a run of check.
func BenchmarkServe(b *testing.B) {
	for _, shape := range smallestAndLargest {
		b.Run(shape.name, func(b *testing.B) {
			addr := kafkatest.FreeAddr()
			cmd := exec.CommandContext(b.Context(), kafkatest.Program(b), "serve", "-b", shape.start(b).Addr, "--listen", addr, "--interval", "1h", "--observe", "0")
			server, err := kafkatest.Spawn(cmd, filepath.Join(b.TempDir(), "log"))
			require.NoError(b, err)
			defer server.Kill()
			kafkatest.Await(b, "the first round", func() error { _, err := download(b, addr, "/healthz"); return err })

			for _, row := range [][2]string{{"metrics", "/metrics"}, {"page", "/"}} {
				b.Run(row[0], func(b *testing.B) {
					var size int64
					for b.Loop() {
						size, err = download(b, addr, row[1])
						require.NoError(b, err)
					}
					b.ReportMetric(float64(size)/1024, "KiB")
				})
			}
		})
	}
}

func download(b *testing.B, addr, path string) (size int64, err error) {
	b.Helper()
	req, err := http.NewRequestWithContext(b.Context(), http.MethodGet, "http://"+addr+path, nil)
	require.NoError(b, err)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("%s: %s", path, resp.Status)
	}
	return io.Copy(io.Discard, resp.Body)
}
