package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect/plan"
	"example.com/fkinspect/kafkax/kafkatest"
)

// silence is the --max-age of these tests.
const silence = time.Second

// Abort needs another request on each of these clusters.
var writeClusters = map[string]func(testing.TB) *kafkatest.Cluster{
	"kafka-3": func(tb testing.TB) *kafkatest.Cluster { tb.Helper(); return kafkatest.Shared(tb, kafkatest.Kafka3) },
	"kafka-4": func(tb testing.TB) *kafkatest.Cluster { tb.Helper(); return kafkatest.Shared(tb, kafkatest.Kafka4) },
	"kafka-4-tv0": func(tb testing.TB) *kafkatest.Cluster {
		tb.Helper()
		if os.Getenv(kafkatest.PrimaryEnv) != "" {
			return kafkatest.Shared(tb, kafkatest.Kafka4)
		}
		return kafkatest.Share(tb, "transaction.version=0", func() (*kafkatest.Cluster, error) {
			return kafkatest.Launch(kafkatest.Kafka4, kafkatest.Options{Features: []string{"transaction.version=0"}})
		})
	},
}

func eachWriteCluster(t *testing.T, test func(*testing.T, *kafkatest.Cluster)) {
	t.Helper()
	t.Parallel()
	for name, cluster := range writeClusters {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, cluster(t))
		})
	}
}

// A written is the result of abort or commit, and the lines of its audit log.
type written struct {
	result
	audit []map[string]any
}

// writeFlags returns the flags that keep a write quick, and its audit log out of the home directory.
func writeFlags(t *testing.T, command string) (flags []string, auditLog string) {
	t.Helper()
	auditLog = filepath.Join(t.TempDir(), "audit.jsonl")
	flags = []string{command, "--audit-log", auditLog, "--observe", "100ms", "--timeout", "2m", "-o", "json"}
	if command == "abort" {
		flags = append(flags, "--max-age", silence.String())
	}
	return flags, auditLog
}

// write runs abort or commit against an address. Its arguments override [writeFlags].
func write(t *testing.T, addr, command string, args ...string) written {
	t.Helper()
	flags, auditLog := writeFlags(t, command)
	w := written{result: run(t, append(append(flags, "-b", addr), args...)...), audit: readAudit(t, auditLog)}
	w.decode(t)
	return w
}

func readAudit(t *testing.T, file string) (records []map[string]any) {
	t.Helper()
	content, _ := os.ReadFile(file) // there is none until something is to be sent
	for line := range strings.Lines(string(content)) {
		var record map[string]any
		require.NoError(t, json.Unmarshal([]byte(line), &record))
		records = append(records, record)
	}
	return records
}

// requireAll requires this many actions, all with this outcome, and the exit code that goes with it.
func (w written) requireAll(t *testing.T, count int, outcome plan.Outcome) written {
	t.Helper()
	require.Len(t, w.Actions, count, w.result)
	for _, a := range w.Actions {
		require.Equal(t, outcome, a.Outcome, w.result)
	}
	require.Equal(t, map[plan.Outcome]int{plan.Refused: 1, plan.Unknown: 3}[outcome], w.exit, w.result)
	return w
}

// requireRefused requires that nothing was sent, for a reason that holds this text.
func (w written) requireRefused(t *testing.T, reason string) {
	t.Helper()
	w.requireAll(t, max(1, len(w.Actions)), plan.Refused)
	require.Contains(t, w.stdout, reason)
	require.Empty(t, w.audit)
}

// requests lists the requests in the audit log.
func (w written) requests() (requests []string) {
	for _, record := range w.audit {
		if record["event"] == "request" {
			requests = append(requests, record["request"].(string))
		}
	}
	return requests
}

// awaitSilence waits until whatever was last written is older than [silence].
func awaitSilence() { time.Sleep(silence + 50*time.Millisecond) }

// withheld counts the offsets of a topic that read_committed consumers cannot reach.
func withheld(t *testing.T, c *kafkatest.Cluster, topic string) (total int64) {
	t.Helper()
	ends, err := c.Admin.ListEndOffsets(t.Context(), topic)
	require.NoError(t, err)
	stable, err := c.Admin.ListCommittedOffsets(t.Context(), topic)
	require.NoError(t, err)
	for partition, end := range ends[topic] {
		total += end.Offset - stable[topic][partition].Offset
	}
	return total
}
