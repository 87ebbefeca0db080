package bench

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/kafkax/kafkatest"
)

const mirroredTopics = 10 // of partitionsPerTopic each

// BenchmarkMirror checks 1,000 partitions that a real MirrorMaker has copied, as
// the logs and then the backlog grow. The peer lists the end offsets of both
// clusters, which is the usual way to a lag, though a wrong one.
func BenchmarkMirror(b *testing.B) {
	options := kafkatest.Options{JVM: []string{"-XX:TieredStopAtLevel=4"}}
	primary, standby := kafkatest.Start(b, kafkatest.Kafka4, options), kafkatest.Start(b, kafkatest.Kafka4, options)
	var names []string
	for i := range mirroredTopics {
		names = append(names, fmt.Sprint("mirrored-", i))
		primary.NamedTopic(b, names[i], partitionsPerTopic)
	}
	maker := kafkatest.StartMirror(b, primary, standby, kafkatest.Flow{Settings: []string{"refresh.topics.interval.seconds=600"}})

	endOffsets := job{expect: "primary." + names[0]}
	for _, c := range []*kafkatest.Cluster{primary, standby} {
		endOffsets.commands = append(endOffsets.commands, kafkaTool(b, "org.apache.kafka.tools.GetOffsetShell", "--bootstrap-server", c.Addr))
	}
	row := func(name, expect string, args ...string) {
		b.Run(name, func(b *testing.B) {
			compare(b, fkinspect(b, expect, append([]string{"mirror", "-b", primary.Addr, "--target", standby.Addr, "--observe", "0"}, args...)...), endOffsets)
		})
	}

	var written int64
	for _, each := range []int64{200, 2000} {
		writeEach(b, primary, names, each-written)
		written = each
		for _, name := range names {
			kafkatest.Await(b, "the copy of "+name, func() error {
				ends, err := standby.Admin.ListEndOffsets(b.Context(), "primary."+name)
				for p := range int32(partitionsPerTopic) {
					if end, _ := ends.Lookup("primary."+name, p); end.Offset < each {
						return errors.Join(err, fmt.Errorf("partition %d ends at %d", p, end.Offset))
					}
				}
				return nil
			})
		}
		row(fmt.Sprint("copied-", each), "Nothing waits on 1,000 partitions")
	}
	maker.Stop()

	for _, name := range names {
		for p := range int32(partitionsPerTopic) {
			primary.Commit(b, "reader", name, p, written/2)
		}
	}
	row("start-offsets", "partition:99,offset:1000", "--group", "reader")
	writeEach(b, primary, names, 100)
	row("behind-100", "would lose 100,000 committed")
	writeEach(b, primary, names, 900)
	row("behind-1000", "would lose at most 1,000,000 committed")
	writeEach(b, primary, names, 4000)
	row("behind-5000", "would lose at most 5,000,000 committed")
}

// writeEach adds n records of 100 bytes to every partition, in batches of a Java producer's size.
func writeEach(b *testing.B, c *kafkatest.Cluster, topics []string, n int64) {
	b.Helper()
	client, err := c.NewClient(kgo.ProducerLinger(10*time.Millisecond), kgo.ProducerBatchMaxBytes(16<<10), kgo.ProducerBatchCompression(kgo.NoCompression()))
	require.NoError(b, err)
	defer client.Close()
	for _, topic := range topics {
		for i := range n * partitionsPerTopic {
			record := &kgo.Record{Topic: topic, Partition: int32(i / n), Value: fmt.Appendf(nil, "%0100d", rand.Int64())}
			client.Produce(b.Context(), record, func(_ *kgo.Record, err error) {
				if err != nil {
					b.Error(err)
				}
			})
		}
	}
	require.NoError(b, client.Flush(b.Context()))
}
