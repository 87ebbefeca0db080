package e2e

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/kafkax/kafkatest"
)

// checksByPartition returns the check of each finding about a partition.
func (r result) checksByPartition() map[int32]string {
	checks := map[int32]string{}
	for _, f := range r.Findings {
		if f.Subject.Partition != nil {
			checks[*f.Subject.Partition] = f.Check
		}
	}
	return checks
}

func TestIdleEmptyAndBackloggedPartitionsGetDifferentAdvice(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic, quietSince := c.Topic(t, 5), ago(1, time.Hour)[0]
		c.ProduceAt(t, topic, 0, ago(10, 0)...)
		// Partition 1 ends in fresh markers and a long run of fresh aborted records.
		w := c.Writer(t, kafkatest.Name("writer"))
		w.Stamp = quietSince
		w.Write(topic, 1, 3).Commit()
		w.Stamp = time.Time{}
		w.Write(topic, 1, 10_000).Write(topic, 2, 2).Abort()
		c.ProduceAt(t, topic, 4, append(ago(20, 2*time.Hour), ago(5, 0)...)...)

		r := report(t, c, "watermark", "--topic", topic, "--observe", "0")
		assert.Equal(t, map[int32]string{1: "watermark-idle", 2: "watermark-empty", 3: "watermark-empty"}, r.checksByPartition())
		assert.Equal(t, quietSince.UTC(), *r.EventTime[1].MaxTimestamp)
		assert.Nil(t, r.Watermark.Time)
		assert.Contains(t, r.Recommended.Java, "withIdleness")

		r = report(t, c, "watermark", "--topic", topic, "--idleness", "1m", "--observe", "0")
		assert.Equal(t, 0, r.exit, r)
		assert.Len(t, r.Findings, 3)

		r = report(t, c, "watermark", "--group", standAt(t, c, topic, 10, 3, 0, 0, 12), "--idleness", "1m", "--observe", "0")
		assert.Equal(t, 1, r.exit, "idleness does not cure a backlog")
		assert.Equal(t, "watermark-idle", r.checksByPartition()[1])
		assert.Contains(t, r.of("watermark-skew")[0].Summary, "13 records unread")
		assert.EqualValues(t, 4, r.Watermark.HeldBy.Number)
		assert.Contains(t, r.Recommended.SQL, "scan.watermark.alignment.max-drift")
	})
}

func TestOldEventTimesThatKeepComingAreNeitherIdleNorQuiet(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		mixed, backfill := c.Topic(t, 2), c.Topic(t, 1)
		c.ProduceAt(t, mixed, 0, ago(5, 0)...)
		c.ProduceAt(t, mixed, 1, ago(5, time.Hour)...)
		c.ProduceAt(t, backfill, 0, kafkatest.Spread(5, time.Minute, time.Now().Add(-time.Hour))...)
		r := report(t, c, "watermark", "--topic", backfill, "--idleness", "1m", "--observe", "300ms")
		assert.Equal(t, inspect.Warning, r.only(t, "watermark-all-quiet").Severity)

		kafkatest.Repeat(t, func(ctx context.Context) error {
			old := time.Now().Add(-time.Hour)
			return c.Client.ProduceSync(ctx, &kgo.Record{Topic: mixed, Partition: 1, Timestamp: old}, &kgo.Record{Topic: backfill, Timestamp: old}).FirstErr()
		})
		assert.Empty(t, report(t, c, "watermark", "--topic", backfill, "--observe", "1m").Findings)
		r = report(t, c, "watermark", "--topic", mixed, "--observe", "1m")
		assert.Contains(t, r.only(t, "watermark-skew").Summary, "its producer is still writing")
		assert.NotContains(t, r.Recommended.Java, "withIdleness")
	})
}

func TestTimeHeldByATransactionIsNotIdleness(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(t, 2)
		for partition := range int32(2) {
			c.ProduceAt(t, topic, partition, ago(3, time.Hour)...)
		}
		c.Writer(t, kafkatest.Name("hung")).Hang(topic, 1, 1)
		c.Produce(t, topic, 1, 5)
		assert.Contains(t, report(t, c, "watermark", "--topic", topic, "--observe", "0").only(t, "watermark-all-quiet").NextCommand, "txn --topic")

		c.Produce(t, topic, 0, 1)
		assert.Contains(t, report(t, c, "watermark", "--topic", topic).only(t, "watermark-skew").Summary, "withholds 6 offsets")
	})
}

func TestRecordsDeepInTheLogStillMoveEventTime(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(t, 3, "message.timestamp.after.max.ms=9223372036854775807")
		inMicroseconds, high := time.UnixMilli(time.Now().UnixMicro()), ago(1, 0)[0]
		for partition := range int32(2) {
			aborted := c.Writer(t, kafkatest.Name("aborted"))
			aborted.Stamp = inMicroseconds
			aborted.Write(topic, partition, 1).Abort()
		}
		recent := kafkatest.Spread(3000, time.Millisecond, high.Add(-time.Minute))
		c.ProduceAt(t, topic, 0, slices.Concat(recent[:40], []time.Time{inMicroseconds}, recent[40:])...)
		c.ProduceAt(t, topic, 1, recent...)
		c.ProduceAt(t, topic, 2, append([]time.Time{high}, recent...)...)

		r := report(t, c, "watermark", "--topic", topic)
		f := r.only(t, "watermark-future")
		assert.EqualValues(t, 0, *f.Subject.Partition)
		assert.Contains(t, f.Evidence, inspect.Evidence{Name: "offset", Value: "42"})
		assert.Equal(t, recent[2999].UTC(), *r.EventTime[1].MaxTimestamp, "its future record was aborted")
		assert.Equal(t, high.UTC(), *r.EventTime[2].MaxTimestamp)
		assert.InDelta(t, 60.999, *r.EventTime[2].MaxDisorder, 0.0001)
		assert.EqualValues(t, 1000, r.EventTime[2].Sampled)

		r = report(t, c, "watermark", "--group", standAt(t, c, topic, 10, 10, 0))
		assert.EqualValues(t, 42, *r.EventTime[0].FutureOffset, "it lies ahead of the group")
		assert.Equal(t, recent[7].UTC(), *r.EventTime[0].MaxTimestamp)
		assert.EqualValues(t, 3001+3000+3001, report(t, c, "watermark", "--topic", topic, "--sample", "all").Sample.Records)
	})
}

func TestEventTimeFromAFieldOrAHeader(t *testing.T) {
	t.Parallel()
	c := kafkatest.Shared(t, kafkatest.Kafka4)
	topic, avro, times := c.Topic(t, 2), c.Topic(t, 1), []time.Time{ago(1, 0)[0].UTC(), ago(1, time.Hour)[0].UTC()}
	for partition, at := range times {
		c.Send(t, topic, int32(partition), &kgo.Record{
			Value:   fmt.Appendf(nil, `{"card":"secret","order":{"at":%q}}`, at.Format("2006-01-02 15:04:05.000")),
			Headers: []kgo.RecordHeader{{Key: "sent", Value: fmt.Append(nil, at.UnixMicro())}},
		}, &kgo.Record{Key: []byte("gone")}, &kgo.Record{Value: []byte("secret")})
	}
	c.Send(t, avro, 0, &kgo.Record{Value: []byte("\x00\x00\x00\x00\x07\x0csecret")})

	assert.Empty(t, report(t, c, "watermark", "--topic", topic).Findings, "the Kafka timestamps are all fresh")
	for field, clock := range map[string]string{
		"order.at":    "field order.at (no time zone, read as UTC)",
		"header:sent": "header sent (epoch microseconds)",
	} {
		r := report(t, c, "watermark", "--topic", topic, "--time-field", field, "--observe", "0")
		assert.Equal(t, map[int32]string{1: "watermark-idle"}, r.checksByPartition())
		assert.Equal(t, clock, r.Watermark.Clock)
		assert.Equal(t, times[1].Add(-time.Millisecond), *r.Watermark.Time)
		assert.Equal(t, []int64{6, 2, 2}, []int64{r.Sample.Records, r.Sample.Tombstones, r.Sample.Unreadable})
		assert.NotContains(t, r.String(), "secret")
	}

	for _, wrong := range []struct{ topic, field, message string }{
		{avro, "at", "Avro or Protobuf, not JSON"},
		{topic, "sent", "use --time-field header:sent"},
		{topic, "card", "not an epoch number"},
	} {
		r := run(t, "watermark", "-b", c.Addr, "--topic", wrong.topic, "--time-field", wrong.field)
		require.Equal(t, 2, r.exit, r)
		assert.Contains(t, r.stderr, wrong.message)
		assert.NotContains(t, r.String(), "secret")
	}
}
