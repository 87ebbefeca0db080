package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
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

// reportAs runs a command as a user of a secured cluster, and decodes its JSON.
func reportAs(t *testing.T, user kafkatest.User, args ...string) result {
	t.Helper()
	r := run(t, slices.Concat(args, user.Flags, []string{"-o", "json"})...)
	r.decode(t)
	return r
}

// about returns the findings that name one of these. A shared cluster has other tests' faults too.
func (r result) about(names ...string) []inspect.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f inspect.Finding) bool {
		s := f.Subject
		return !slices.ContainsFunc([]string{s.JobID, s.Prefix, s.Group, s.Topic}, func(name string) bool { return slices.Contains(names, name) })
	})
}

// failing returns the findings above info, as "check (confidence)".
func (r result) failing() []string {
	var failing []string
	for _, f := range r.Findings {
		if f.Severity != inspect.Info {
			failing = append(failing, f.Check+" ("+string(f.Confidence)+")")
		}
	}
	return slices.Compact(failing)
}

func exitsClean(r result) error {
	if r.exit != 0 {
		return errors.New(r.String())
	}
	return nil
}

// confirmed returns an error unless the run has a confirmed finding of this check.
func (r result) confirmed(check string) error {
	if !slices.ContainsFunc(r.of(check), func(f inspect.Finding) bool { return f.Confidence == inspect.Confirmed }) {
		return fmt.Errorf("no confirmed %s in %s", check, r)
	}
	return nil
}

func (r result) gapScopes(reason inspect.GapReason) []string {
	scopes := map[string]bool{}
	for _, gap := range r.Gaps {
		if gap.Reason == reason {
			scopes[gap.Scope] = true
		}
	}
	return slices.Sorted(maps.Keys(scopes))
}
