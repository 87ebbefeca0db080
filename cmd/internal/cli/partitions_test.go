package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/cmd/internal/demo"
)

func TestReadersAndWritersOnTheDemo(t *testing.T) {
	staged, err := demo.Start(t.Context())
	require.NoError(t, err)
	defer staged.Close()

	for _, c := range []struct {
		line string
		exit int
		want string
	}{
		{"partitions --group tracking", 1, "never committed an offset on shipments-3"},
		{"partitions --group fraud-check", 1, "because transaction payments-gateway is still open"},
		{"partitions --topic page-views", 0, "No group has committed an offset here."},
		{"watermark --topic page-views", 1, "page-views-4 holds it, 42m behind the newest partition."},
		{"watermark --topic page-views --idleness 1m", 0, "The job's idleness sets it aside after 1m."},
		{"watermark --topic page-views --parallelism 7", 1, "because a subtask has no partition"},
		{"watermark --group tracking", 1, "or has not discovered it"},
		{"abort --id orders-prod-0-812 --dry-run", 1, "It is a Flink transaction"},
		{"abort --id orders-prod-0-999 --dry-run", 1, "no such transactional id"},
		{"explain ../../../testdata/logs/2.2.0/dropped-commit.log.gz", 1, "Is it the one that the sink writes to?"},

		{"partitions tracking", 2, "such as --group GROUP"},
		{"checkpoint", 2, "name one checkpoint"},
		{"partitions --checkpoint chk-1", 2, "one --group"},
		{"watermark", 2, "name the source with --topic or --group"},
		{"watermark --topic page-view", 2, "did you mean page-views?"},
		{"watermark --group a --group b", 2, "name one group"},
		{"watermark --topic page-views --sample 0", 2, "such as 5000, or all"},
		{"watermark --topic page-views --parallelism 40000", 2, "from 1 to 32768"},
		{"watermark --topic page-views --time-field a..b", 2, "such as order.created_at, or header:NAME"},
		{"watermark --topic page-views --time-field at", 2, "found 3,600 records without it"},
	} {
		var out strings.Builder
		exit := Run(t.Context(), append(strings.Fields(c.line), "-b", staged.Addr, "--observe", "0"), Streams{Out: &out, Err: &out})
		assert.Equal(t, c.exit, exit, c.line)
		assert.Contains(t, strings.Join(strings.Fields(out.String()), " "), c.want, c.line)
	}
}
