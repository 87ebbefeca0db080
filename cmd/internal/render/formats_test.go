package render

import (
	"encoding/json"
	"encoding/xml"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"mvdan.cc/sh/v3/shell"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/chain"
	"example.com/fkinspect/inspect/job"
	"example.com/fkinspect/inspect/mirror"
	"example.com/fkinspect/inspect/partitions"
	"example.com/fkinspect/inspect/txn"
)

// named returns a document in which everything has this name.
func named(name string) *Document {
	p := inspect.Partition{Topic: name}
	subject := inspect.Subject{TransactionalID: name + "-0-7", Prefix: name, ProducerID: new(int64(1)), Topic: name, Partition: new(int32(0)), Job: name}
	zombie := inspect.Finding{
		Check: "txn-zombie", Article: "transaction-stuck", Severity: inspect.Critical, Subject: subject, Summary: name, BlockedGroups: []string{name},
		Evidence: []inspect.Evidence{{Name: name, Value: name}}, Blocked: []inspect.BlockedPartition{{Partition: p, Withheld: new(int64(3))}},
		NextCommand: CommandLine([]string{"fkinspect", "abort", "--id", name}),
	}
	blocked := zombie
	blocked.Check, blocked.Subject.Group = "partition-blocked", name
	policy := inspect.Policy{FailOn: inspect.Warning, Excuses: []inspect.Excuse{{Groups: []string{name}, Reason: name}}}
	doc := &Document{
		Command: "fkinspect check", At: time.Unix(1_800_000_000, 0),
		Report: policy.Report([]inspect.Finding{zombie, blocked}, []inspect.Gap{{Reason: inspect.Denied, Scope: name, Detail: name}}),
		Transactions: []txn.Row{{
			TransactionalID: &subject.TransactionalID, Prefix: name, State: new(txn.Ongoing), Verdict: txn.Healthy,
			Age: new(60.0), Timeout: 900, Partitions: []inspect.Partition{p},
		}},
		Partitions: []partitions.Row{{Group: name, Partition: p, Exactness: inspect.Unknown}},
		Mirror:     []mirror.Row{{Partition: p, TargetTopic: name, Lag: new(int64(3)), Exactness: inspect.AtMost}},
		Failover:   &mirror.Failover{Verdict: name},
		Jobs:       []job.Row{{Name: name, Operators: []job.OperatorRow{{Name: name}}}},
	}
	doc.Findings, doc.Chains = chain.Find(doc.Findings, nil)
	return doc
}

func written(t *testing.T, format string, doc *Document) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, Write(&out, format, doc))
	return out.String()
}

func junitOf(t *testing.T, doc *Document) junitSuite {
	t.Helper()
	var root struct {
		Suite junitSuite `xml:"testsuite"`
	}
	require.NoError(t, xml.Unmarshal([]byte(written(t, "junit", doc)), &root))
	return root.Suite
}

// parsePage returns every tag and attribute name of a page, and the text of its commands.
func parsePage(t *testing.T, page string) (markup, commands []string) {
	t.Helper()
	root, err := html.Parse(strings.NewReader(page))
	require.NoError(t, err)
	for node := range root.Descendants() {
		if node.Type == html.ElementNode {
			markup = append(markup, node.Data)
		}
		for _, attribute := range node.Attr {
			if markup = append(markup, attribute.Key); attribute.Val == "command" {
				commands = append(commands, node.FirstChild.Data)
			}
		}
	}
	return markup, commands
}

func TestNamesStayTextInEveryFormat(t *testing.T) {
	usualMarkup, _ := parsePage(t, written(t, "html", named("orders")))
	for name, shown := range map[string]string{
		`</title></pre><script>alert(1)</script>`: `</title></pre><script>alert(1)</script>`,
		`a" onload='b' $(c) ]]> \ &amp;`:          `a" onload='b' $(c) ]]> \ &amp;`,
		"a\nfkinspect_up 1\r\n":                   `a\nfkinspect_up 1\r\n`,
		"\x1b[2J\x1b]0;x\a\u009b\u202e\x7f":       `\x1b[2J\x1b]0;x\a\u009b\u202e\x7f`,
	} {
		doc := named(name)
		for _, format := range Formats() {
			assert.False(t, strings.ContainsAny(written(t, format, doc), "\x1b\a\r\u009b\u202e\x7f"), "%s of %q", format, name)
		}

		var decoded Document
		require.NoError(t, json.Unmarshal([]byte(written(t, "json", doc)), &decoded))
		assert.Equal(t, name, decoded.Findings[0].Subject.Prefix)

		assert.Equal(t, shown, junitOf(t, doc).Cases[0].Failure.Message)

		parser := expfmt.NewTextParser(model.LegacyValidation)
		families, err := parser.TextToMetricFamilies(strings.NewReader(written(t, "prometheus", doc)))
		require.NoError(t, err)
		assert.Equal(t, shown, families["fkinspect_transaction_age_seconds"].Metric[0].Label[0].GetValue())

		markup, commands := parsePage(t, written(t, "html", doc))
		assert.Equal(t, usualMarkup, markup)
		_, inTable, _ := strings.Cut(written(t, "table", doc), "\n  Next")
		inTable, _, _ = strings.Cut(inTable, "\n  Read")
		for _, command := range []string{commands[0], inTable, decoded.Findings[0].NextCommand} {
			words, err := shell.Fields(command, func(string) string { return "" })
			require.NoError(t, err)
			assert.Equal(t, []string{"fkinspect", "abort", "--id", name}, words)
		}
	}
}

func TestACommandCanBePastedAtAPrompt(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	names := []string{"a!!b", "it's !$ here", "!printf", "a'\n!!\x1b", `"$(echo b)" ~ * {a,b}`}
	bash := exec.CommandContext(t.Context(), "bash", "--norc")
	bash.Env = []string{"HISTFILE="}
	bash.Stdin = strings.NewReader("set -o history -o histexpand\ntrue\n" + CommandLine(append([]string{"printf", "%s|"}, names...)) + "\n")
	out, err := bash.CombinedOutput()
	require.NoError(t, err, string(out))
	assert.Equal(t, strings.Join(names, "|")+"|", string(out))
}

func TestJUnitIsRedExactlyWhenTheRunFails(t *testing.T) {
	warning := []inspect.Finding{{Check: "txn-overdue", Severity: inspect.Warning}, {Check: "txn-overdue", Severity: inspect.Warning}}
	gap := []inspect.Gap{{Reason: inspect.Denied}}
	strict := inspect.Policy{FailOn: inspect.Warning}
	for name, c := range map[string]struct {
		report inspect.Report
		want   [4]int // tests, failures, errors, skipped
	}{
		"clean":           {strict.Report(nil, nil), [4]int{1, 0, 0, 0}},
		"findings":        {strict.Report(warning, nil), [4]int{3, 2, 0, 0}},
		"below --fail-on": {inspect.Policy{FailOn: inspect.Critical}.Report(warning, nil), [4]int{3, 0, 0, 0}},
		"ignored":         {inspect.Policy{FailOn: inspect.Warning, Ignore: []string{"txn-overdue"}}.Report(warning, nil), [4]int{3, 0, 0, 2}},
		"gap":             {strict.Report(nil, gap), [4]int{2, 0, 1, 0}},
		"refused write":   {inspect.Report{Status: inspect.Findings}, [4]int{1, 1, 0, 0}},
		"unknown outcome": {inspect.Report{Status: inspect.Incomplete}, [4]int{1, 0, 1, 0}},
	} {
		suite := junitOf(t, &Document{Report: c.report})
		assert.Equal(t, c.want, [4]int{suite.Tests, suite.Failures, suite.Errors, suite.Skipped}, name)
		assert.Len(t, slices.CompactFunc(suite.Cases, func(a, b junitCase) bool { return a.Class+a.Name == b.Class+b.Name }), suite.Tests, name)
	}
}

func TestMetricsNameNoIDAndInventNoZero(t *testing.T) {
	metrics := written(t, "prometheus", named("orders"))
	assert.NotContains(t, metrics, "orders-0-7")
	assert.NotContains(t, metrics, "fkinspect_partition_lag_records")
	assert.Contains(t, metrics, `fkinspect_transaction_time_left_seconds{prefix="orders"} 840`+"\n")
	assert.Contains(t, metrics, `fkinspect_blocked_offsets{partition="0",topic="orders"} 3`+"\n")
	assert.Contains(t, metrics, `fkinspect_gaps{reason="denied"} 1`+"\n")
}

func TestThePageLoadsNothingAndFoldsTenThousandPartitions(t *testing.T) {
	doc := named("orders")
	for n := range int32(10_000) {
		doc.Partitions = append(doc.Partitions, partitions.Row{Partition: inspect.Partition{Topic: "wide", Number: n}, LagSeconds: new(float64(n))})
	}
	page := written(t, "html", doc)
	assert.Equal(t, 10_000, strings.Count(page, "<td>wide-"))
	_, lag, _ := strings.Cut(page, "<h2>Consumer lag")
	shown, _, _ := strings.Cut(lag, "<details")
	assert.Equal(t, worstShown-1, strings.Count(shown, "<td>wide-"))
	assert.Less(t, strings.Index(shown, "<td>orders-0"), strings.Index(shown, "<td>wide-9999<"), "a finding comes first, then the longest wait")

	markup, _ := parsePage(t, page)
	assert.NotContains(t, markup, "script")
	assert.NotContains(t, markup, "src")
	assert.NotRegexp(t, `url\(|@import`, page)
}

func TestThePageLeadsWithTheWorstAndFoldsAThousandProblems(t *testing.T) {
	findings := slices.Repeat([]inspect.Finding{{Check: "txn-overdue", Article: "transaction-stuck", Severity: inspect.Warning}}, 1000)
	findings[999].Check, findings[999].Severity = "txn-zombie", inspect.Critical
	page := written(t, "html", &Document{Report: inspect.Policy{}.Report(findings, nil)})
	assert.Contains(t, page, `<header class="critical">`, "even though nothing fails the run")
	shown, rest, _ := strings.Cut(page, `<details class="more">`)
	assert.Less(t, strings.Index(shown, "txn-zombie"), strings.Index(shown, "txn-overdue"))
	assert.Equal(t, []int{20, 980}, []int{strings.Count(shown, "<b>txn-"), strings.Count(rest, "<b>txn-")})
}
