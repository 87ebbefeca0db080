package cli

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
)

// A transcript is what one run gave. Document is filled in by [runJSON].
type transcript struct {
	render.Document
	exit           int
	stdout, stderr string
}

func runCLI(t *testing.T, stdin string, args ...string) transcript {
	t.Helper()
	t.Setenv("FKINSPECT_BOOTSTRAP_SERVER", "")
	t.Setenv("FKINSPECT_COMMAND_CONFIG", "")
	var stdout, stderr strings.Builder
	exit := Run(t.Context(), args, Streams{In: strings.NewReader(stdin), Out: &stdout, Err: &stderr})
	return transcript{exit: exit, stdout: stdout.String(), stderr: stderr.String()}
}

func runJSON(t *testing.T, args ...string) transcript {
	t.Helper()
	r := runCLI(t, "", append(args, "-o", "json")...)
	require.NoError(t, json.Unmarshal([]byte(r.stdout), &r.Document), r.stderr)
	return r
}

func capturedLogs(t *testing.T, scenario string) []string {
	t.Helper()
	logs, err := filepath.Glob("../../../testdata/logs/*/" + scenario + ".log.gz")
	require.NoError(t, err)
	require.NotEmpty(t, logs)
	return logs
}

func TestRealLogsGetTheRightArticleFirst(t *testing.T) {
	for scenario, want := range map[string]string{
		"timeout-over-limit":        "transaction-timeout",
		"fenced-by-second-job":      "transactional-id-collision",
		"dropped-commit":            "transaction-timeout",
		"dropped-commit-on-restore": "transaction-timeout",
		"duplicate-prefix":          "transactional-id-collision",
		"expired-id":                "transactional-id-expired",
		"expired-checkpoint":        "checkpoint-timeout",
		"changed-uid":               "state-lost-uid-change",
		"no-slots":                  "not-enough-slots",
		"poison-record":             "restart-loop",
	} {
		for _, log := range capturedLogs(t, scenario) {
			r := runJSON(t, "explain", log)
			require.Equal(t, 1, r.exit, log)
			assert.Equal(t, want, r.Matches[0].Article, log)
			if strings.HasPrefix(want, "transaction") {
				assert.Regexp(t, "^"+scenario+`-\d+$`, r.Matches[0].Prefix, log)
			}
		}
	}
}

func TestHealthyLogsHaveNothingAboveInfo(t *testing.T) {
	for _, log := range capturedLogs(t, "healthy*") {
		r := runJSON(t, "explain", log, "--fail-on", "warning")
		assert.Zero(t, r.exit, log)
		for _, match := range r.Matches {
			assert.Equal(t, inspect.Info, match.Severity, log)
			assert.Contains(t, match.Messages[0].Means, "harmless", log)
		}
	}
}

func TestFencingOffersBothCauses(t *testing.T) {
	for _, log := range capturedLogs(t, "fenced-by-*") {
		r := runJSON(t, "explain", log)
		require.Len(t, r.Matches, 2, log)
		assert.Contains(t, r.Conclusion, "Either transactional-id-collision or transaction-timeout", log)
	}
	// The client's own lines name the first id of this reused producer, which ends in 2.
	match := runJSON(t, "explain", "../../../testdata/logs/1.20.3/fenced-by-second-job.log.gz").Matches[0]
	assert.Equal(t, inspect.Subject{TransactionalID: "fenced-by-second-job-1203-0-4", Prefix: "fenced-by-second-job-1203", Subtask: new(int32), Topic: match.Topic}, match.Subject)
	assert.Regexp(t, `^topic\.\w+\.\d+x$`, match.Topic)
}

func TestASilentClusterIsAGapBesideTheMatches(t *testing.T) {
	silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	r := runJSON(t, "explain", capturedLogs(t, "fenced-by-timeout")[0], "-b", silent.Addr().String(), "--timeout", "200ms")
	assert.Equal(t, 1, r.exit)
	assert.Len(t, r.Matches, 2)
	require.Len(t, r.Gaps, 1)
	assert.Equal(t, inspect.Unreachable, r.Gaps[0].Reason)
}

func TestExplainPrintsNoRecordAndNoEscape(t *testing.T) {
	log := "Failed to deserialize consumer record due to s3cret\nCaused by: a.ParseException: s3cret\n" +
		"ERROR {transactionalId='a\a\u202e-0-1'} ProducerFencedException"
	r := runCLI(t, log, "explain")
	assert.Contains(t, r.stdout, "ParseException")
	assert.Contains(t, r.stdout, `a\a\u202e-0-1`)
	assert.NotContains(t, r.stdout+runCLI(t, log, "explain", "-o", "json").stdout, "s3cret")
	assert.NotContains(t, runCLI(t, "", "explain", "-X", "ssl.key.password=my", "s3cret").stderr, "s3cret")
}

func TestExplainExitCodes(t *testing.T) {
	healthy, err := os.ReadFile(capturedLogs(t, "healthy")[0])
	require.NoError(t, err)
	for name, test := range map[string]struct {
		stdin, file string
		exit        int
		says        string
	}{
		"no match":       {"all is well", "-", 0, "No known problem in 1 line"},
		"a match":        {"a\nNo space left on device", "-", 1, "stdin:2"},
		"no input":       {"", "-", 2, "the input is empty"},
		"no such file":   {"", "absent.log", 2, "absent.log"},
		"a message":      {"", "Checkpoint expired", 2, "give it on standard input"},
		"a directory":    {"", ".", 2, "cannot read ."},
		"another packer": {"\x28\xb5\x2f\xfd....", "-", 2, "compressed with zstd"},
		"half a gzip":    {string(healthy[:len(healthy)/2]), "-", 3, "unreadable after line"},
	} {
		r := runCLI(t, test.stdin, "explain", test.file)
		assert.Equal(t, test.exit, r.exit, name)
		assert.Contains(t, r.stdout+r.stderr, test.says, name)
	}
}

func TestInterruptEndsAWaitForInput(t *testing.T) {
	in, typing := io.Pipe()
	defer typing.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	assert.Equal(t, 2, Run(ctx, []string{"explain"}, Streams{In: in, Out: io.Discard, Err: io.Discard}))
}
