package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"

	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/kafkax/kafkatest"
)

// Every cluster here has this sink, and its topic.
var prefix, topic = prefixName(7), topicName(7)

// A command is one way to use fkinspect on any of the clusters. Each sink is
// taken for dead, since trouble costs more to report than health.
type command struct {
	name, expect string
	args         []string
}

var commands = []command{
	{"txn", "txn-zombie", []string{"txn", "--max-age", "1ms"}},
	{"gate", "txn-zombie", []string{"txn", "--prefix", prefix, "--topic", topic, "--max-age", "1ms"}},
	{"ids", "txn-zombie", []string{"txn", "--ids", "--max-age", "1ms"}},
	{"abort", prefix, []string{"abort", "--prefix", prefix, "--dry-run", "--max-age", "1ms"}},
	{"partitions", "caught-up", []string{"partitions"}},
	{"watermark", topic, []string{"watermark", "--topic", topic}},
	{"check", "txn-zombie", []string{"check", "--max-age", "1ms"}},
}

func (c command) on(b *testing.B, addr string, more ...string) job {
	b.Helper()
	return fkinspect(b, c.expect, slices.Concat(c.args, []string{"-b", addr, "--observe", "0"}, more)...)
}

// A shape is a cluster that stresses one dimension.
type shape struct {
	name  string
	start func(*testing.B) *kafkatest.Cluster
}

var smallestAndLargest = []shape{shapes[0], shapes[len(shapes)-1]}

var shapes = []shape{
	{"tiny", tinyCluster},
	{"dead-producers", func(b *testing.B) *kafkatest.Cluster {
		c := tinyCluster(b)
		for n := range int64(5000) {
			c.Writer(b, txn.Name{Prefix: "retired", N: n + 1}.String()).Write(topic, 0, 1).End(true)
		}
		return c
	}},
	{"groups", func(b *testing.B) *kafkatest.Cluster {
		c := tinyCluster(b)
		var offsets kadm.Offsets
		for partition := range int32(subtasks) {
			offsets.AddOffset(topic, partition, 1, -1)
		}
		for i := range 2000 {
			require.NoError(b, c.Admin.CommitAllOffsets(b.Context(), fmt.Sprint("group-", i), offsets))
		}
		return c
	}},
	{"dead-transactions", func(b *testing.B) *kafkatest.Cluster {
		c := tinyCluster(b)
		for subtask := int32(subtasks); subtask < 1000; subtask++ {
			c.Writer(b, txn.Name{Prefix: prefix, Subtask: subtask, N: tinyHistory + 1}.String()).Write(topic, subtask%subtasks, 1)
		}
		return c
	}},
	{"large", func(b *testing.B) *kafkatest.Cluster {
		c := largeCluster(b)
		commitBehind(b, c, "caught-up", 0)
		commitBehind(b, c, "behind", 4)
		return c
	}},
}

const tinyHistory = 5

// tinyCluster returns one broker with one sink, its topic, and a group that reads it.
func tinyCluster(b *testing.B) *kafkatest.Cluster {
	b.Helper()
	c := kafkatest.Start(b, kafkatest.Kafka4, kafkatest.Options{JVM: []string{"-XX:TieredStopAtLevel=4"}})
	_, err := c.Admin.CreateTopic(b.Context(), subtasks, 1, nil, topic)
	require.NoError(b, err)
	c.AwaitLeaders(b, topic)
	for n := range int64(tinyHistory + 1) {
		for subtask := range int32(subtasks) {
			if w := c.Writer(b, txn.Name{Prefix: prefix, Subtask: subtask, N: n + 1}.String()).Write(topic, subtask, 1); n < tinyHistory {
				w.Commit()
			}
		}
	}
	commitBehind(b, c, "caught-up", 0)
	return c
}

// BenchmarkShapes times each command on each shape of cluster, and counts what it costs the brokers.
func BenchmarkShapes(b *testing.B) {
	for _, shape := range shapes {
		b.Run(shape.name, func(b *testing.B) {
			c := shape.start(b)
			for _, command := range commands {
				b.Run(command.name, func(b *testing.B) {
					alone(b, command.on(b, c.Addr))
					reportCost(b, c, command)
				})
			}
		})
	}
}

// reportCost runs the command once more, over a link where the number of rounds is what counts.
func reportCost(b *testing.B, c *kafkatest.Cluster, command command) {
	b.Helper()
	proxy := c.Proxy(b, kafkatest.Link{Delay: 50 * time.Millisecond})
	took, _ := command.on(b, proxy.Addr).run(b)
	bytes := 0
	for _, traffic := range proxy.Traffic() {
		bytes += traffic.RequestBytes + traffic.ReplyBytes
	}
	b.ReportMetric(float64(took.Milliseconds()), "ms-at-50ms")
	b.ReportMetric(float64(proxy.Requests()), "requests")
	b.ReportMetric(float64(bytes)/1024, "KiB")
}

// BenchmarkFormats times each command in each format, on the smallest and the largest cluster.
func BenchmarkFormats(b *testing.B) {
	for _, shape := range smallestAndLargest {
		b.Run(shape.name, func(b *testing.B) {
			c := shape.start(b)
			for _, command := range commands {
				b.Run(command.name, func(b *testing.B) {
					eachFormat(b, command.expect, func(b *testing.B, format, expect string) {
						command.expect = expect
						alone(b, command.on(b, c.Addr, "-o", format))
					})
				})
			}
		})
	}
}

// eachFormat runs a benchmark for each format, with a text that shows the output to be whole.
func eachFormat(b *testing.B, inTable string, run func(b *testing.B, format, expect string)) {
	b.Helper()
	for _, row := range [][2]string{
		{"table", inTable}, {"json", `"schema"`}, {"junit", "</testsuites>"}, {"html", "</html>"}, {"prometheus", "# TYPE fkinspect_"},
	} {
		b.Run(row[0], func(b *testing.B) { run(b, row[0], row[1]) })
	}
}
