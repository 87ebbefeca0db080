package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/cmd/internal/demo"
)

func TestFlinkFlagsOnTheDemo(t *testing.T) {
	staged, err := demo.Start(t.Context())
	require.NoError(t, err)
	defer staged.Close()
	addresses := strings.NewReplacer("FLINK", staged.Flink, "KAFKA", staged.Addr)

	for _, c := range []struct {
		line string
		exit int
		want string
	}{
		{"job --flink FLINK", 1, `"tax lookup" is the bottleneck of job invoices`},
		{"job --flink FLINK/ --job invoices", 1, "The last 3 checkpoints of job invoices failed"},
		{"job --flink FLINK --fail-on never", 0, "The real key is execution.checkpointing.timeout."},
		{"job", 2, "name the Flink cluster with --flink"},
		{"job --flink=", 2, "it is empty"},
		{"job --flink FLINK --job invoice", 2, "did you mean invoices?"},
		{"job --flink FLINK/prefix", 2, "404 Not Found"},
		{"job --flink FLINK --flink-token-file hunter2", 2, "no such file"},
		{"job --flink FLINK?hunter2", 2, "may not have a query"},

		{"txn -b KAFKA --observe 0 --topic orders --flink FLINK/prefix", 1, "GAP unsupported Flink: cannot read Flink at"},
		{"txn -b KAFKA --job-prefix orders-prod", 2, "name the Flink cluster with --flink"},
		{"partitions -b KAFKA --flink FLINK", 2, "one --group"},
		{"partitions -b KAFKA --observe 0 --group tracking --flink FLINK", 1, "cannot tell what it reads"},
		{"abort -b KAFKA --observe 0 --prefix orders-prod --flink FLINK --job invoices --accept-data-loss --dry-run", 1, "may still commit"},
	} {
		var out strings.Builder
		exit := Run(t.Context(), strings.Fields(addresses.Replace(c.line)), Streams{Out: &out, Err: &out})
		assert.Equal(t, c.exit, exit, c.line)
		assert.Contains(t, strings.Join(strings.Fields(out.String()), " "), c.want, c.line)
		assert.NotContains(t, out.String(), "hunter2")
	}
}

func TestTokenFileAsEditorsSaveIt(t *testing.T) {
	for _, content := range []string{"abc", "abc\r\n", "\xef\xbb\xbfabc\n", "\xff\xfea\x00b\x00c\x00\r\x00\n\x00"} {
		file := filepath.Join(t.TempDir(), "token")
		require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
		token, err := readToken(file)
		require.NoError(t, err)
		assert.Equal(t, "abc", strings.TrimSpace(token))
	}
}
