package bench

import (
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
	coordinators       = 50
	topics             = 100
	partitionsPerTopic = 100
	recordsEach        = 10
	sinks              = 20
	subtasks           = 20
	history            = 500 // committed ids of each subtask
	hungProducer       = 987_654_321
	longTimeout        = 20 * 24 * time.Hour
)

func topicName(i int) string  { return fmt.Sprintf("topic-%03d", i) }
func prefixName(i int) string { return fmt.Sprintf("job-%02d-prod", i) }

// largeCluster returns the large cluster. Loading it takes minutes, so its data is kept between runs.
func largeCluster(b *testing.B) *kafkatest.Cluster {
	b.Helper()
	return keptCluster(b, "large", os.RemoveAll, load)
}

// keptCluster starts three brokers on a directory of the cache. Until a load has
// once been completed, it calls prepare before they start and load after.
func keptCluster(b *testing.B, name string, prepare func(dir string) error, load func(*testing.B, *kafkatest.Cluster)) *kafkatest.Cluster {
	b.Helper()
	dir, err := kafkatest.CacheDir(name)
	require.NoError(b, err)
	loaded := filepath.Join(dir, "loaded")
	_, missing := os.Stat(loaded)

	c := kafkatest.Share(b, name, func() (*kafkatest.Cluster, error) {
		if missing != nil {
			if err := prepare(dir); err != nil {
				return nil, err
			}
		}
		forever := fmt.Sprint(math.MaxInt32)
		return kafkatest.Launch(kafkatest.Kafka4, kafkatest.Options{
			Brokers: brokers, Dir: dir, JVM: []string{"-XX:TieredStopAtLevel=4", "-Xmx3g"},
			Settings: map[string]string{
				"transaction.state.log.num.partitions":                        fmt.Sprint(coordinators),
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
	for n := int64(1); n <= history+1; n++ {
		for subtask := range int32(subtasks) {
			id := txn.Name{Prefix: prefixName(sink), Subtask: subtask, N: n}.String()
			if w := c.WriterWithTimeout(b, id, longTimeout).Write(topicName(sink), subtask, 1); n <= history {
				w.End(true)
			}
		}
	}
}
