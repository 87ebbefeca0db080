package bench

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/kafkax/kafkatest"
)

// BenchmarkTenfold runs on a copy of the large cluster in which each prefix has ten times the ids.
func BenchmarkTenfold(b *testing.B) {
	c := keptCluster(b, "tenfold", func(dir string) error {
		large := filepath.Join(filepath.Dir(dir), "large")
		if _, err := os.Stat(filepath.Join(large, "loaded")); err != nil {
			largeCluster(b)
		}
		// cp keeps the indexes sparse.
		return errors.Join(os.RemoveAll(dir), exec.CommandContext(b.Context(), "cp", "-R", large, dir).Run(), os.Remove(filepath.Join(dir, "loaded")))
	}, addEmptyIDs)
	b.Run("txn", func(b *testing.B) {
		compare(b, fkinspect(b, "txn-hanging", "txn", "-b", c.Addr, "--observe", "0"), findHanging(b, c))
	})
	// Kafka's own listing runs out of its default heap here.
	eachGateRow(b, c, func(b *testing.B, ours job) {
		ours.warmUp(b)
		alone(b, ours)
	})
}

// addEmptyIDs appends ids to the coordinators' log, and restarts the brokers to load them. A request for each would take half an hour.
func addEmptyIDs(b *testing.B, c *kafkatest.Cluster) {
	b.Helper()
	client, err := c.NewClient(kgo.ClientID("__admin_client"), kgo.ProducerLinger(10*time.Millisecond)) // only this one may write internal topics
	require.NoError(b, err)
	defer client.Close()
	value := kmsg.TxnMetadataValue{ProducerID: 1 << 32, TimeoutMillis: 900_000, LastUpdateTimestamp: time.Now().UnixMilli(), StartTimestamp: -1}
	for i := range sinks * 9 * subtasks * (history + 1) {
		id := txn.Name{Prefix: prefixName(i % sinks), Subtask: int32(subtasks + i/sinks%(9*subtasks)), N: int64(1 + i/(sinks*9*subtasks))}.String()
		hash := inspect.JavaHash(id)
		value.ProducerID++
		record := &kgo.Record{
			Topic: "__transaction_state", Partition: max(hash, -hash, 0) % coordinators,
			Key: (&kmsg.TxnMetadataKey{TransactionalID: id}).AppendTo(nil), Value: value.AppendTo(nil),
		}
		client.Produce(b.Context(), record, func(_ *kgo.Record, err error) {
			if err != nil {
				b.Error(err)
			}
		})
	}
	require.NoError(b, client.Flush(b.Context()))
	require.False(b, b.Failed())
	for _, broker := range c.Brokers {
		broker.Stop()
		require.NoError(b, broker.Start())
	}
}
