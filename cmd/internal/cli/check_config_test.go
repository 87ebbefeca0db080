package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"example.com/fkinspect/cmd/internal/flagfile"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/mirror"
)

func configured(content string, args ...string) (*checkRun, error) {
	var check checkRun
	var cmd cobra.Command
	check.register(&cmd)
	if err := cmd.ParseFlags(args); err != nil {
		return nil, err
	}
	file, err := flagfile.Parse(filepath.Join("conf", "f.yaml"), []byte(content))
	if err != nil {
		return nil, err
	}
	return &check, check.configure(&cmd, file)
}

// stored is a file as users have it. It must open, and mean this, in every release.
const stored = `
bootstrap-server: [a:9092, b:9092]
command-config: client.properties
fail-on: critical
observe: 2s
timeout: 1m
max-age: 10m
max-lag: 3m
discovery-interval: 1h
jobs:
  - &orders
    job: orders
    flink: http://flink:8081
    prefix: [orders-prod, 007]
    group: no
    topic: orders-in
    idle-after: 2m
    idleness: 1m
    out-of-orderness: 0s
    parallelism: 8
    time-field: event.time
  - <<: *orders
    job: refunds
    prefix: refunds-prod
mirror:
  target: [c:9092, d:9092]
  target-command-config: standby.properties
  topic: [orders-in, out]
  group: billing
  max-lag: 30s
  source-alias: east
  replication-policy: identity
  separator: _
  offsets-topic: o
  status-topic: s
ignore:
  - {check: txn-hanging, prefix: p, id: i, group: g, topic: t, job: j, reason: why}
`

func TestAStoredFileKeepsItsMeaning(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(stored)
	require.NoError(t, err)
	for name, content := range map[string]string{
		"plain": stored, "Notepad": "\ufeff" + strings.ReplaceAll(stored, "\n", "\r\n"), "PowerShell": utf16, "Helm": "---" + stored + "---\n# end\n",
	} {
		c, err := configured(content)
		require.NoError(t, err, name)
		assert.Equal(t, endpoint{bootstrap: "a:9092,b:9092", file: filepath.Join("conf", "client.properties")}, c.typed)
		assert.Equal(t, []time.Duration{2 * time.Second, time.Minute, 10 * time.Minute, 3 * time.Minute, time.Hour},
			[]time.Duration{c.observe, c.timeout, c.transactions.MaxAge, c.groups.MaxLag, c.groups.DiscoveryInterval})
		assert.Equal(t, inspect.Policy{FailOn: inspect.Critical, Excuses: []inspect.Excuse{{
			Checks: []string{"txn-hanging"}, Prefixes: []string{"p"}, IDs: []string{"i"}, Groups: []string{"g"}, Topics: []string{"t"}, Jobs: []string{"j"}, Reason: "why",
		}}}, c.policy())

		assert.Equal(t, &standbyFlags{endpoint{bootstrap: "c:9092,d:9092", file: filepath.Join("conf", "standby.properties")}, mirror.Query{
			Topics: []string{"orders-in", "out"}, Groups: []string{"billing"}, MaxLag: 30 * time.Second, Strict: true,
			Naming: mirror.Naming{Alias: "east", Separator: "_", Policy: mirror.Identity}, OffsetsTopic: "o", StatusTopic: "s",
		}}, c.standby)

		require.Len(t, c.jobs, 2)
		assert.Equal(t, []string{"orders-prod", "007"}, c.jobs[0].prefixes)
		j := c.jobs[1]
		assert.Equal(t, [][]string{{"refunds", "http://flink:8081"}, {"refunds-prod"}, {"no"}, {"orders-in"}},
			[][]string{{j.flink.job, j.flink.config.URL}, j.prefixes, j.groups, j.source.Topics})
		assert.Equal(t, []time.Duration{2 * time.Minute, time.Minute, 0}, []time.Duration{j.source.IdleAfter, j.source.Idleness, *j.source.OutOfOrderness})
		assert.Equal(t, 8, j.source.Parallelism)
		assert.Contains(t, j.source.Clock.String(), "event.time")
	}

	c, err := configured(stored, "-b", "other:9092", "--max-lag", "1s")
	require.NoError(t, err)
	assert.Equal(t, "other:9092", c.typed.bootstrap)
	assert.Equal(t, time.Second, c.groups.MaxLag)
}

func TestAFaultInTheFileIsNamedWithItsLine(t *testing.T) {
	for content, want := range map[string]string{
		"# nothing\n":                                   "f.yaml holds no settings",
		"bootstrap.servers=a:9092\n":                    `f.yaml:1: expected lines of the form "key: value"`,
		"\nbootstrap-servers: a\n":                      `f.yaml:2: there is no key "bootstrap-servers"; did you mean bootstrap-server?`,
		"jobs:\n- job: a\n  topics:\n  - b\n":           `f.yaml:3: there is no key "topics"; did you mean topic?`,
		"max-lag: 300\n":                                "f.yaml:1: max-lag: write a duration with its unit",
		"max-lag: [1s, 2s]\n":                           "f.yaml:1: max-lag: it takes one value",
		"max-lag: 1s\nmax-lag: 2s\n":                    `line 2: mapping key "max-lag" already defined`,
		"max-lag: 1s\n---\nmax-age: 2s\n":               "f.yaml:3: a second YAML document",
		"jobs:\n\t- job: a\n":                           "line 2 is indented with a tab",
		"max-lag:\u00a01s\nmax-age: 1s\n":               "line 1 has a no-break space",
		"jobs:\n- prefix:\n":                            "f.yaml:2: prefix: it is empty",
		"jobs:\n- prefix: {{ .Values.prefix }}\n":       "f.yaml:2: prefix: expected a word",
		"jobs:\n- job: a\n":                             "f.yaml:2: a job needs one of",
		"jobs:\n- {group: a, idleness: 1m}\n":           "f.yaml:2: idleness needs the key topic",
		"jobs:\n- flink: ftp://u:s3cret@h\n":            "f.yaml:2: ",
		"jobs:\n- flink: http://h\n- flink: http://h\n": "covers the same Flink job",
		"mirror:\n  topic: a\n":                         "f.yaml:2: name the standby with the key target",
		"mirror:\n- target: a:1\n- target: b:1\n":       "f.yaml:3: a file describes one mirror",
		"mirror: standby:9092\n":                        "f.yaml:1: expected lines",
		"ignore: [txn-zombie]\n":                        "f.yaml:1: expected lines",
		"ignore:\n- check: txn-zombie\n":                "f.yaml:2: say why",
		"ignore:\n- reason: noise\n":                    "f.yaml:2: say what",
		"ignore:\n- {check: txn-zombi, reason: x}\n":    "did you mean txn-zombie",
	} {
		_, err := configured(content)
		require.ErrorContains(t, err, want, content)
		assert.NotContains(t, err.Error(), "s3cret")
	}
}

func TestTheDocumentedFileOpens(t *testing.T) {
	page, err := os.ReadFile("../../../docs/check.md")
	require.NoError(t, err)
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	_, err = configured(example)
	require.NoError(t, err)
	for _, keys := range []flagfile.Keys{topKeys, jobKeys, mirrorKeys, ignoreKeys} {
		for key := range keys {
			assert.Contains(t, string(page), "`"+key+"`")
		}
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(stored)
	f.Add("jobs: &a [*a]\n? [1]\n: 2")
	f.Fuzz(func(t *testing.T, content string) {
		if strings.Contains(content, "flink-") {
			t.Skip("it would open files")
		}
		if _, err := configured(content); err != nil {
			require.ErrorContains(t, err, "f.yaml")
		}
	})
}

func TestAFindingOutlastsAGapForAWhile(t *testing.T) {
	hang := inspect.Report{Findings: []inspect.Finding{{Check: "txn-hanging", Subject: inspect.Subject{Partition: new(int32(0))}}}}
	blind := inspect.Report{Gaps: []inspect.Gap{{Reason: inspect.Unreachable}}}
	denied := inspect.Report{Gaps: []inspect.Gap{{Reason: inspect.Denied}}}
	var l lingering
	start := time.Unix(0, 0)
	for i, step := range []struct {
		round inspect.Report
		after time.Duration
		want  int
	}{
		{hang, 0, 1},
		{inspect.Report{Findings: hang.Findings, Gaps: blind.Gaps}, 0, 1},
		{blind, time.Minute, 1},
		{blind, lingerFor - 1, 1},
		{blind, lingerFor, 0},
		{hang, 0, 1},
		{denied, time.Minute, 1},
		{inspect.Report{Findings: hang.Findings, Gaps: denied.Gaps}, time.Minute, 1},
		{denied, time.Minute, 0},
		{blind, time.Minute, 0},
	} {
		findings := l.update(step.round, start.Add(step.after))
		require.Len(t, findings, step.want, "step %d", i)
		if step.want > len(step.round.Findings) {
			assert.Equal(t, []inspect.Evidence{{Name: "last seen", Value: "1970-01-01T00:00:00Z, before a gap"}}, findings[0].Evidence)
		}
	}
}
