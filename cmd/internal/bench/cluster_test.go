package bench

import (
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/kafkax/kafkatest"
)

// The large cluster: 10,000 partitions that hold records, and 20 Flink sinks
// whose 400 subtasks each have a long history and one open transaction.
const (
	brokers            = 3
	topics             = 100
	partitionsPerTopic = 100
	recordsEach        = 10
	sinks              = 20
	subtasks           = 20
	// committedIDs is how many of a subtask's newest ids hold a commit. Older ones are Empty.
	committedIDs = 500
	hungProducer = 987_654_321
	longTimeout  = 20 * 24 * time.Hour
)

var history = flag.Int64("history", committedIDs, "finished ids of each subtask in the large cluster")

func topicName(i int) string  { return fmt.Sprintf("topic-%03d", i) }
func prefixName(i int) string { return fmt.Sprintf("job-%02d-prod", i) }

// largeCluster returns the large cluster. Loading it takes minutes, so its data is kept between runs.
func largeCluster(b *testing.B) *kafkatest.Cluster {
	b.Helper()
	dir, err := kafkatest.CacheDir(fmt.Sprint("large-", *history))
	require.NoError(b, err)
	loaded := filepath.Join(dir, "loaded")
	_, missing := os.Stat(loaded)

	c := kafkatest.Share(b, "the large cluster", func() (*kafkatest.Cluster, error) {
		if missing != nil {
			if err := os.RemoveAll(dir); err != nil { // what an interrupted load left
				return nil, err
			}
		}
		forever := fmt.Sprint(math.MaxInt32)
		return kafkatest.Launch(kafkatest.Kafka4, kafkatest.Options{
			Brokers: brokers, Dir: dir, JVM: []string{"-XX:TieredStopAtLevel=4", "-Xmx3g"},
			Settings: map[string]string{
				"transaction.state.log.num.partitions":                        "50",
				"offsets.topic.num.partitions":                                "50",
				"transaction.abort.timed.out.transaction.cleanup.interval.ms": "10000",
				"transaction.max.timeout.ms":                                  forever,
				"transactional.id.expiration.ms":                              forever,
				"producer.id.expiration.ms":                                   forever,
			},
		})
	})
	if missing != nil {
		load(b, c)
		require.NoError(b, os.WriteFile(loaded, nil, 0o600))
	}
	kafkatest.Await(b, "the coordinators to load", func() error {
		open, err := c.Admin.ListTransactions(b.Context(), nil, []string{"Ongoing"})
		if err == nil && len(open) != sinks*subtasks {
			return fmt.Errorf("%d transactions are open; if the data is weeks old, delete %s", len(open), dir)
		}
		return err
	})
	return c
}

func load(b *testing.B, c *kafkatest.Cluster) {
	b.Helper()
	for i := range topics {
		_, err := c.Admin.CreateTopic(b.Context(), partitionsPerTopic, 1, nil, topicName(i))
		require.NoError(b, err)
		c.AwaitLeaders(b, topicName(i))
		records := make([]*kgo.Record, partitionsPerTopic*recordsEach)
		for n := range records {
			records[n] = &kgo.Record{Topic: topicName(i), Partition: int32(n % partitionsPerTopic), Value: make([]byte, 100)}
		}
		require.NoError(b, c.Client.ProduceSync(b.Context(), records...).FirstErr())
	}

	var wg sync.WaitGroup
	for sink := range sinks {
		own, err := kafkatest.Attach(c.Addr) // a connection serves one request at a time
		require.NoError(b, err)
		defer own.Close()
		wg.Go(func() { loadSink(b, own, sink) })
	}
	wg.Wait()
	require.False(b, b.Failed())

	hung := c.UnknownWriter(b, "hung", hungProducer)
	hung.Stamp = time.Now().Add(-time.Hour) // find-hanging overlooks a younger one
	hung.Hang(topicName(topics-1), 0, 1)
}

func loadSink(b *testing.B, c *kafkatest.Cluster, sink int) {
	b.Helper()
	for n := int64(1); n <= *history+1; n++ {
		for subtask := range int32(subtasks) {
			w := c.WriterWithTimeout(b, txn.Name{Prefix: prefixName(sink), Subtask: subtask, N: n}.String(), longTimeout)
			if n > *history-committedIDs {
				w.Write(topicName(sink), subtask, 1)
				if n <= *history {
					w.End(true)
				}
			}
		}
	}
}
