package cli

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

func TestCompletionOffersNoNameThatAShellWouldInterpret(t *testing.T) {
	fake, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "orders"))
	require.NoError(t, err)
	defer fake.Close()
	client, err := kgo.NewClient(kgo.SeedBrokers(fake.ListenAddrs()...))
	require.NoError(t, err)
	defer client.Close()
	var offsets kadm.Offsets
	offsets.AddOffset("orders", 0, 0, -1)
	for _, group := range []string{"billing.eu-1", "b$(date)", "b\x1b[2J", "b\nill", "b ill", "--yes"} {
		require.NoError(t, kadm.NewClient(client).CommitAllOffsets(t.Context(), group, offsets))
	}
	assert.Equal(t, "billing.eu-1\n:4\n", runCLI(t, "", "__complete", "partitions", "-b", fake.ListenAddrs()[0], "--group", "").stdout)
}

func TestCompletionGivesUpOnASilentBroker(t *testing.T) {
	silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	assert.Equal(t, ":4\n", runCLI(t, "", "__complete", "txn", "-b", silent.Addr().String(), "--topic", "").stdout)
}
