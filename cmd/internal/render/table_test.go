package render

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

func tableOf(t *testing.T, doc *Document) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, Write(&out, "table", doc))
	return out.String()
}

func zombieOf(prefix string, subtask int32) inspect.Finding {
	id := fmt.Sprintf("%s-%d-812", prefix, subtask)
	return inspect.Finding{
		Check: "txn-zombie", Severity: inspect.Critical, Confidence: inspect.Suspected, Problem: prefix, Article: "transaction-stuck",
		Subject: inspect.Subject{TransactionalID: id, Prefix: prefix, Subtask: &subtask}, Summary: id + " has been open for 12m.",
		Blocked:       []inspect.BlockedPartition{{Partition: inspect.Partition{Topic: "orders", Number: subtask % 12}, Withheld: new(int64(100))}},
		BlockedGroups: []string{"billing"},
		NextCommand:   CommandLine([]string{"fkinspect", "abort", "--prefix", prefix, "--dry-run", "-b", "kafka-0.kafka.svc:9092"}),
	}
}

func healthyOf(prefix string) txn.Row {
	return txn.Row{TransactionalID: new(prefix + "-0-1"), Prefix: prefix, Verdict: txn.Healthy, Age: new(2.0)}
}

func TestFortySubtasksReadAsOneProblem(t *testing.T) {
	doc := &Document{Transactions: []txn.Row{healthyOf("clicks"), healthyOf("clicks")}}
	for subtask := range int32(40) {
		doc.Findings = append(doc.Findings, zombieOf("orders-prod", subtask))
	}
	assert.Equal(t, `CRITICAL  txn-zombie  (suspected)
  orders-prod-0-812 has been open for 12m.
  Also     39 more like it, in subtasks 1-39
  Blocks   orders partitions 0-11; 1,200 offsets withheld
  Groups   billing
  Next     fkinspect abort --prefix orders-prod --dry-run \
           -b kafka-0.kafka.svc:9092
  Read     fkinspect kb show transaction-stuck

HEALTHY  2 open transactions
  PREFIX OR ID  OPEN  OLDEST  TOPICS
  clicks        2     2s      0

1 critical problem.
`, tableOf(t, doc))
}

func TestOneTransactionOnTwoPartitionsIsNamedOnce(t *testing.T) {
	doc := &Document{}
	for partition := range int32(2) {
		subject := inspect.Subject{Group: "billing", TransactionalID: "gateway", Topic: "orders", Partition: &partition}
		doc.Findings = append(doc.Findings, inspect.Finding{Check: "partition-blocked", Problem: "gateway", Subject: subject})
	}
	assert.Contains(t, tableOf(t, doc), "1 more like it, on orders partition 1")
}

func TestLongIDsStayWholeWithinEightyColumns(t *testing.T) {
	for length := 1; length <= 70; length++ {
		dead, live := strings.Repeat("d", length), strings.Repeat("l", length)
		doc := &Document{Transactions: []txn.Row{healthyOf(live)}, Prefixes: []txn.PrefixRow{{Prefix: live, IDs: 1_209_600, Naming: txn.Incrementing}}}
		doc.Findings = []inspect.Finding{zombieOf(dead, 3)}
		table := tableOf(t, doc)
		assert.Contains(t, table, dead+"-3-812")
		assert.GreaterOrEqual(t, strings.Count(table, live), 2)
		for line := range strings.Lines(table) {
			require.LessOrEqual(t, len(line)-1, pageWidth, table)
		}
	}
}

func TestHostileIDStaysTextAndItsCommandStillPastes(t *testing.T) {
	const prefix = "a b'\"\n\x1b[2J$(echo ran)`x`;\u202e\\"
	doc := &Document{Transactions: []txn.Row{healthyOf(prefix)}}
	doc.Findings = []inspect.Finding{zombieOf(prefix, 0)}
	table := tableOf(t, doc)
	assert.NotContains(t, table, "\x1b")
	assert.NotContains(t, table, "\u202e")

	_, command, _ := strings.Cut(table, "  Next")
	command, _, _ = strings.Cut(command, "  Read")
	shell := exec.CommandContext(t.Context(), "bash", "-c", `fkinspect() { printf %s "$3"; };`+strings.TrimSpace(command))
	shell.Env = []string{"LC_ALL=C.UTF-8"}
	received, err := shell.Output()
	require.NoError(t, err)
	assert.Equal(t, prefix, string(received))
}

func TestAThousandProblemsOfOneCheckAreCutShort(t *testing.T) {
	doc := &Document{}
	for i := range 1000 {
		doc.Findings = append(doc.Findings, zombieOf(fmt.Sprint("job", i), 0))
	}
	table := tableOf(t, doc)
	assert.Equal(t, storiesPerCheck, strings.Count(table, "CRITICAL"))
	assert.Contains(t, table, "and 975 more problems of txn-zombie")
	assert.Contains(t, table, "1,000 critical problems.")
}
