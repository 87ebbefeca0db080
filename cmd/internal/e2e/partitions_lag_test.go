package e2e

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/partitions"
	"example.com/fkinspect/kafkax/kafkatest"
)

// requireLag requires a clean run that gives partition 0 exactly this lag, and returns its row.
func requireLag(t *testing.T, c *kafkatest.Cluster, group string, lag int64) partitions.Row {
	t.Helper()
	r := report(t, c, "partitions", "--group", group)
	require.Equal(t, 0, r.exit, r)
	require.Empty(t, r.Findings, r)
	require.Equal(t, &lag, r.Partitions[0].Lag, r)
	require.Equal(t, inspect.Exact, r.Partitions[0].Exactness, r)
	return r.Partitions[0]
}

func TestMarkersAndAbortedRecordsAreNotLag(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(t, 1)
		w := c.Writer(t, kafkatest.Name("writer"))
		w.Stamp = time.Now().Add(-24 * time.Hour)
		w.Write(topic, 0, 3).Commit()
		group := standAt(t, c, topic, 3)
		assert.Zero(t, *requireLag(t, c, group, 0).LagSeconds)

		for range 5 {
			w.Write(topic, 0, 20_000) // some 4 MB in all, which takes several fetches
		}
		w.Abort()
		requireLag(t, c, group, 0)

		w.Write(topic, 0, 1).Commit()
		assert.InDelta(t, 24*3600, *requireLag(t, c, group, 1).LagSeconds, 300)

		w.Write(topic, 0, 4)
		c.Produce(t, topic, 0, 2)
		assert.EqualValues(t, 6, *requireLag(t, c, group, 1).Withheld)
	})
}

func TestLagIsRightFromEveryOffsetOfInterleavedTransactions(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic, random := c.Topic(t, 1), rand.New(rand.NewPCG(7, 7))
		writers := []*kafkatest.Writer{c.Writer(t, kafkatest.Name("a")), c.Writer(t, kafkatest.Name("b")), c.Writer(t, kafkatest.Name("c"))}
		var readable []bool // by offset
		open := map[*kafkatest.Writer][]int{}
		end := func(w *kafkatest.Writer, commit bool) {
			if commit {
				w.Commit()
			} else {
				w.Abort()
			}
			for _, offset := range open[w] {
				readable[offset] = commit
			}
			readable = append(readable, false)
			delete(open, w)
		}
		for range 36 {
			switch w := writers[random.IntN(len(writers))]; {
			case random.IntN(6) == 0:
				c.Produce(t, topic, 0, 1)
				readable = append(readable, true)
			case open[w] != nil && random.IntN(3) > 0:
				end(w, random.IntN(2) == 0)
			default:
				w.Write(topic, 0, 2)
				open[w], readable = append(open[w], len(readable), len(readable)+1), append(readable, false, false)
			}
		}
		for _, w := range writers {
			if open[w] != nil {
				end(w, false)
			}
		}

		want := map[string]int64{}
		for offset := range len(readable) + 1 {
			rest := slices.DeleteFunc(slices.Clone(readable[offset:]), func(r bool) bool { return !r })
			want[standAt(t, c, topic, int64(offset))] = int64(len(rest))
		}
		r, got := report(t, c, "partitions", "--topic", topic), map[string]int64{}
		for _, row := range r.Partitions {
			got[row.Group] = *row.Lag
		}
		assert.Equal(t, want, got)
		assert.Empty(t, r.Findings)
	})
}

func TestLagOnEachKindOfTopic(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		for _, setting := range []string{
			"compression.type=gzip", "compression.type=snappy", "compression.type=lz4", "compression.type=zstd",
			"message.timestamp.type=LogAppendTime",
		} {
			topic := c.Topic(t, 1, setting)
			c.Produce(t, topic, 0, 500)
			requireLag(t, c, standAt(t, c, topic, 499), 1)
			requireLag(t, c, standAt(t, c, topic, 123), 377)
		}

		trimmed := c.Topic(t, 1)
		c.Produce(t, trimmed, 0, 50)
		c.Trim(t, trimmed, 0, 20)
		requireLag(t, c, standAt(t, c, trimmed, 20), 30)

		compacted := c.Topic(t, 1, "cleanup.policy=compact", "segment.ms=1", "min.cleanable.dirty.ratio=0")
		var records []*kgo.Record
		for i := range 100 {
			records = append(records, &kgo.Record{Key: fmt.Append(nil, i%4), Value: []byte("v"), Timestamp: time.Now().Add(-time.Minute)})
		}
		c.Send(t, compacted, 0, records...)
		c.Send(t, compacted, 0, &kgo.Record{Key: []byte("rolls the segment"), Value: []byte("v")})
		group := standAt(t, c, compacted, 10)
		kafkatest.Await(t, "compaction", func() error {
			if *report(t, c, "partitions", "--group", group).Partitions[0].Lag > 5 {
				return errors.New("the duplicates are still there")
			}
			return nil
		})
		requireLag(t, c, group, 5)
	})
}

// heavy returns n records of 900 kB that do not compress, a second apart and ending now.
func heavy(n int) []*kgo.Record {
	value := make([]byte, 900_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(value)
	var records []*kgo.Record
	for _, at := range kafkatest.Spread(n, time.Second, time.Now()) {
		records = append(records, &kgo.Record{Timestamp: at, Value: value})
	}
	return records
}

func TestLargeRecordsAreReadWithinBudgets(t *testing.T) {
	t.Parallel()
	c := kafkatest.Shared(t, kafkatest.Kafka4)
	topic, records := c.Topic(t, 24), heavy(36)
	c.Send(t, topic, 0, records...)
	for partition := int32(1); partition < 24; partition++ {
		c.Produce(t, topic, partition, 20) // these share the budgets
	}
	requireLag(t, c, standAt(t, c, topic, 34), 2)

	r := report(t, c, "partitions", "--group", standAt(t, c, topic, 0))
	assert.Equal(t, 0, r.exit, r)
	assert.Equal(t, inspect.AtMost, r.Partitions[0].Exactness)
	assert.EqualValues(t, 36, *r.Partitions[0].Lag)
	assert.Equal(t, inspect.Exact, r.Partitions[1].Exactness)

	r = report(t, c, "watermark", "--topic", topic)
	assert.Equal(t, 0, r.exit, r)
	assert.Equal(t, records[35].Timestamp.UTC(), *r.EventTime[0].MaxTimestamp)
	assert.Less(t, r.EventTime[0].Sampled, int64(20))
	assert.EqualValues(t, 30, report(t, c, "watermark", "--topic", topic, "--sample", "30").EventTime[0].Sampled)
}
