package bench

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/fkinspect/kafkax/kafkatest"
)

// BenchmarkExplain reads cached files. The large log repeats those of all the
// captured jobs, so failures are far more frequent in it than in a real one.
func BenchmarkExplain(b *testing.B) {
	packed := capturedLogs(b)
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(b, err)
	text, err := io.ReadAll(unpacker)
	require.NoError(b, err)
	copies := 1e9/len(text) + 1
	line := bytes.Repeat([]byte("x"), 1e6)

	for _, row := range []struct {
		name, expect string
		piece        []byte
		copies, size int // size is that of the text in a piece
	}{
		{"1GB", "transaction-timeout", text, copies, len(text)},
		{"1GB-gzipped", "transaction-timeout", packed, copies, len(text)},
		{"100MB-line", "No known problem in 1 line", line, 100, len(line)},
	} {
		b.Run(row.name, func(b *testing.B) {
			seconds := alone(b, fkinspect(b, row.expect, "explain", repeatInFile(b, row.piece, row.copies)))
			b.ReportMetric(float64(row.copies*row.size)/1e6/seconds, "MB/s")
		})
	}
}

// BenchmarkStartUp times the commands that should answer at once.
func BenchmarkStartUp(b *testing.B) {
	for _, row := range []struct {
		name string
		job  job
	}{
		{"help", fkinspect(b, "Exit codes", "--help")},
		{"kb-show", fkinspect(b, "What not to do", "kb", "show", "transaction-timeout")},
		{"kb-search", fkinspect(b, "idle-partition", "kb", "search", "windows", "not", "firing")},
	} {
		b.Run(row.name, func(b *testing.B) { alone(b, row.job) })
	}
}

// capturedLogs returns the gzipped logs of testdata end to end, which is one gzip file.
func capturedLogs(b *testing.B) (packed []byte) {
	b.Helper()
	names, err := filepath.Glob(kafkatest.Testdata("logs", "*", "*.log.gz"))
	require.NoError(b, err)
	for _, name := range names {
		log, err := os.ReadFile(name)
		require.NoError(b, err)
		packed = append(packed, log...)
	}
	return packed
}

func repeatInFile(b *testing.B, piece []byte, copies int) (path string) {
	b.Helper()
	file, err := os.CreateTemp(b.TempDir(), "*.log")
	require.NoError(b, err)
	for range copies {
		_, err := file.Write(piece)
		require.NoError(b, err)
	}
	require.NoError(b, file.Sync()) // or writing it back would compete with the runs
	require.NoError(b, file.Close())
	return file.Name()
}
