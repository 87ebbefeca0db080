package e2e

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/fkinspect/cmd/internal/cli"
	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/kafkax/kafkatest"
)

func TestMain(m *testing.M) { kafkatest.Main(m) }

// A result is what one run of fkinspect gave. Document is filled in by [report].
type result struct {
	render.Document
	exit           int
	stdout, stderr string
	took           time.Duration
}

// String shows the whole run, for the message of a failed assertion.
func (r result) String() string { return r.stdout + r.stderr }

// run runs a command line.
func run(t *testing.T, args ...string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	start := time.Now()
	exit := cli.Run(t.Context(), args, cli.Streams{In: strings.NewReader(""), Out: &stdout, Err: &stderr})
	return result{exit: exit, stdout: stdout.String(), stderr: stderr.String(), took: time.Since(start)}
}

// report runs a command against a cluster, and decodes its JSON.
func report(t *testing.T, c *kafkatest.Cluster, args ...string) result {
	t.Helper()
	r := run(t, append(args, "-b", c.Addr, "-o", "json")...)
	r.decode(t)
	return r
}

func (r *result) decode(t *testing.T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(r.stdout), &r.Document), *r)
}

// of returns the findings of one check.
func (r result) of(check string) []inspect.Finding {
	var found []inspect.Finding
	for _, f := range r.Findings {
		if f.Check == check {
			found = append(found, f)
		}
	}
	return found
}

// only requires that the run has exactly one finding, of this check, and returns it.
func (r result) only(t *testing.T, check string) inspect.Finding {
	t.Helper()
	require.Len(t, r.Findings, 1, r)
	require.Equal(t, check, r.Findings[0].Check, r)
	return r.Findings[0]
}
