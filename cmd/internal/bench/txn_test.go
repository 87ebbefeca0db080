package bench

import (
	"fmt"
	"testing"

	"example.com/fkinspect/kafkax/kafkatest"
)

const transactionsCommand = "org.apache.kafka.tools.TransactionsCommand"

// findHanging is Kafka's own search, which takes one run for each broker.
func findHanging(b *testing.B, c *kafkatest.Cluster) job {
	b.Helper()
	search := job{expect: fmt.Sprint(hungProducer)}
	for _, broker := range c.Brokers {
		search.commands = append(search.commands,
			kafkaTool(b, transactionsCommand, "--bootstrap-server", c.Addr, "find-hanging", "--broker-id", fmt.Sprint(broker.ID)))
	}
	return search
}

func BenchmarkTxn(b *testing.B) {
	c := largeCluster(b)
	for _, format := range []string{"table", "json"} {
		b.Run(format, func(b *testing.B) {
			compare(b, fkinspect(b, fmt.Sprint(hungProducer), "txn", "-b", c.Addr, "--observe", "0", "-o", format), findHanging(b, c))
		})
	}
}

func BenchmarkGate(b *testing.B) {
	c := largeCluster(b)
	list := job{commands: [][]string{kafkaTool(b, transactionsCommand, "--bootstrap-server", c.Addr, "list")}, expect: prefixName(7)}
	eachGateRow(b, c, func(b *testing.B, ours job) { compare(b, ours, list) })
}

func eachGateRow(b *testing.B, c *kafkatest.Cluster, measure func(*testing.B, job)) {
	b.Helper()
	for _, row := range []struct {
		name, expect string
		args         []string
	}{
		{"used", "Do not deploy", []string{"--prefix", prefixName(7), "--topic", topicName(7)}},
		{"unused", "is unused", []string{"--prefix", "new-job"}},
		{"ids", prefixName(sinks - 1), []string{"--ids"}},
	} {
		b.Run(row.name, func(b *testing.B) {
			measure(b, fkinspect(b, row.expect, append([]string{"txn", "-b", c.Addr, "--observe", "0"}, row.args...)...))
		})
	}
}
