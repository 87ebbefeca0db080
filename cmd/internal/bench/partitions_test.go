package bench

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/kafkax/kafkatest"
)

const groupCommand = "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand"

// commitBehind commits a group this many offsets before the end of every
// partition of the large cluster, and returns the job of describing it with Kafka's own tool.
func commitBehind(b *testing.B, c *kafkatest.Cluster, group string, behind int64) (describe job) {
	b.Helper()
	kafkatest.Await(b, "the commit", func() error {
		ends, err := c.Admin.ListCommittedOffsets(b.Context())
		var offsets kadm.Offsets
		ends.Each(func(end kadm.ListedOffset) { offsets.AddOffset(end.Topic, end.Partition, end.Offset-behind, -1) })
		return errors.Join(err, ends.Error(), c.Admin.CommitAllOffsets(b.Context(), group, offsets))
	})
	return job{
		commands: [][]string{kafkaTool(b, groupCommand, "--bootstrap-server", c.Addr, "--describe", "--group", group)},
		expect:   topicName(topics - 1),
	}
}

func BenchmarkPartitions(b *testing.B) {
	c := largeCluster(b)
	caughtUp, behind := commitBehind(b, c, "caught-up", 0), commitBehind(b, c, "behind", 4)
	ours := func(b *testing.B, expect string, args ...string) job {
		return fkinspect(b, expect, append([]string{"partitions", "-b", c.Addr}, args...)...)
	}
	b.Run("table", func(b *testing.B) {
		compare(b, ours(b, "lag 0 on 10,000 partitions", "--group", "caught-up"), caughtUp)
	})
	b.Run("json", func(b *testing.B) {
		compare(b, ours(b, topicName(topics-1), "--group", "caught-up", "-o", "json"), caughtUp)
	})
	// The last four offsets of a sink's partition hold two records and two markers.
	lag := humanize.Comma(4*topics*partitionsPerTopic - 2*sinks*subtasks)
	b.Run("behind", func(b *testing.B) {
		compare(b, ours(b, "lag "+lag+" on", "--group", "behind", "--observe", "0"), behind)
	})
}

func BenchmarkWatermark(b *testing.B) {
	c := largeCluster(b)
	describe := commitBehind(b, c, "caught-up", 0)
	args := []string{"watermark", "-b", c.Addr}
	for i := range topics {
		args = append(args, "--topic", topicName(i))
	}
	// Nothing writes to the cluster, so by default the run also waits for signs of life.
	for _, row := range [][]string{{"default"}, {"no-wait", "--observe", "0"}} {
		b.Run(row[0], func(b *testing.B) { compare(b, fkinspect(b, "RECOMMENDED", slices.Concat(args, row[1:])...), describe) })
	}
}

// BenchmarkDeepLogs shows that memory follows neither the size of records nor their number.
func BenchmarkDeepLogs(b *testing.B) {
	c := kafkatest.Start(b, kafkatest.Kafka4, kafkatest.Options{JVM: []string{"-XX:TieredStopAtLevel=4"}})
	noise := make([]byte, 1_000_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	long := fill(b, c, 10_000_000, func(at time.Time) []byte {
		return fmt.Appendf(nil, `{"user":"u%d","page":"/products/%d","event":{"time":%d}}`, rand.IntN(1e6), rand.IntN(1e4), at.UnixMilli())
	})
	heavy := fill(b, c, 1000, func(time.Time) []byte { return noise })
	zeros := fill(b, c, 4000, func(time.Time) []byte { return make([]byte, 1_000_000) })

	for _, row := range []struct {
		name, expect string
		args         []string
	}{
		{"ten-million/default", "SAMPLE  8,000 records", []string{"watermark", "--topic", long}},
		{"ten-million/all", "SAMPLE  10,000,000 records", []string{"watermark", "--topic", long, "--sample", "all"}},
		{"ten-million/all-json", "SAMPLE  10,000,000 records", []string{"watermark", "--topic", long, "--sample", "all", "--time-field", "event.time"}},
		{"ten-million/lag", "10,000,000 on 8", []string{"partitions", "--group", long}},
		{"1MB/default", "SAMPLE", []string{"watermark", "--topic", heavy}},
		{"1MB/all", "SAMPLE  1,000 records", []string{"watermark", "--topic", heavy, "--sample", "all"}},
		{"1MB/all-compressed", "SAMPLE  4,000 records", []string{"watermark", "--topic", zeros, "--sample", "all"}},
		{"1MB/lag", "1,000 on 8", []string{"partitions", "--group", heavy}},
	} {
		b.Run(row.name, func(b *testing.B) {
			alone(b, fkinspect(b, row.expect, append(row.args, "-b", c.Addr, "--observe", "0")...))
		})
	}
}

// BenchmarkManyGroups has 2,000 groups that stopped at different offsets of
// ten partitions each, with round trips of 50 ms. They share topics by 20, by 200, or all one.
func BenchmarkManyGroups(b *testing.B) {
	const groups, partitions, records = 2000, 10, 4000
	for _, topics := range []int{100, 10, 1} {
		b.Run(fmt.Sprint("topics=", topics), func(b *testing.B) {
			c := kafkatest.Start(b, kafkatest.Kafka4, kafkatest.Options{JVM: []string{"-XX:TieredStopAtLevel=4"}})
			names := make([]string, topics)
			for i := range names {
				names[i] = c.Topic(b, partitions)
				for partition := range int32(partitions) {
					c.ProduceAt(b, names[i], partition, kafkatest.Spread(records/topics, time.Second, time.Now().Add(-2*time.Hour))...)
				}
			}
			for group := range groups {
				var offsets kadm.Offsets
				for partition := range int32(partitions) {
					offsets.AddOffset(names[group%topics], partition, int64(group/topics), -1)
				}
				kafkatest.Await(b, "the commit", func() error { return c.Admin.CommitAllOffsets(b.Context(), fmt.Sprint("group-", group), offsets) })
			}
			far := c.Proxy(b, kafkatest.Link{Delay: 50 * time.Millisecond})
			alone(b, fkinspect(b, "and 1,980 more groups", "partitions", "-b", far.Addr, "--observe", "0"))
			b.ReportMetric(float64(far.Requests())/float64(b.N), "requests")
		})
	}
}

// fill creates a topic of eight partitions with n records, and a group of the same name that has read none.
func fill(b *testing.B, c *kafkatest.Cluster, n int, value func(time.Time) []byte) (topic string) {
	b.Helper()
	const partitions = 8
	topic = c.Topic(b, partitions)
	client, err := c.NewClient(kgo.ProducerLinger(10*time.Millisecond), kgo.ProducerBatchMaxBytes(1_040_000), kgo.MaxBufferedBytes(64<<20))
	require.NoError(b, err)
	defer client.Close()
	for i := range n {
		at := time.Now().Add(-rand.N(time.Second))
		record := &kgo.Record{Topic: topic, Partition: int32(i % partitions), Timestamp: at, Value: value(at)}
		client.Produce(b.Context(), record, func(_ *kgo.Record, err error) {
			if err != nil {
				b.Error(err)
			}
		})
	}
	require.NoError(b, client.Flush(b.Context()))
	for partition := range int32(partitions) {
		c.Commit(b, topic, topic, partition, 0)
	}
	return topic
}
