package e2e

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/kafkax/kafkatest"
)

func TestUndiscoveredPartitionAndItsLookAlikes(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic, other := c.Topic(t, 5, "retention.ms=86400000"), c.Topic(t, 1)
		c.Produce(t, topic, 0, 2)
		c.ProduceAt(t, topic, 1, ago(7, time.Hour)...)
		c.Produce(t, topic, 2, 3) // too new, and partition 3 is empty
		aborted := c.Writer(t, kafkatest.Name("aborted"))
		aborted.Stamp = time.Now().Add(-time.Hour)
		aborted.Write(topic, 4, 5).Abort()
		c.ProduceAt(t, other, 0, ago(2, time.Hour)...)
		group := standAt(t, c, topic, 2)

		r := report(t, c, "partitions", "--group", group, "--observe", "0")
		f := r.only(t, "partition-undiscovered")
		assert.Equal(t, inspect.Subject{Group: group, Topic: topic, Partition: new(int32(1))}, f.Subject)
		assert.Equal(t, inspect.Suspected, f.Confidence)
		assert.Contains(t, f.Summary, "holds 7 records. Retention (24h) may delete the first in 22h5")
		assert.Nil(t, r.Partitions[1].Committed)

		r = report(t, c, "partitions", "--group", group, "--topic", other, "--observe", "0")
		assert.Contains(t, r.only(t, "partition-undiscovered").Cause, "does not subscribe to "+other)
	})
}

func TestLagIsConfirmedOnlyByTheBrokersClock(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		created := c.Topic(t, 1)
		c.ProduceAt(t, created, 0, ago(20, 2*time.Hour)...)
		group := standAt(t, c, created, 5)
		f := report(t, c, "partitions", "--group", group, "--observe", "0").only(t, "partition-lagging")
		assert.Equal(t, []any{inspect.Warning, inspect.Suspected}, []any{f.Severity, f.Confidence})

		r := report(t, c, "partitions", "--topic", created, "--observe", "0")
		assert.Equal(t, inspect.Info, r.only(t, "partition-lagging").Severity, "nobody named it, and it looks abandoned")
		assert.Equal(t, 0, r.exit)

		appended, marked := c.Topic(t, 1, "message.timestamp.type=LogAppendTime"), c.Topic(t, 1)
		c.Produce(t, appended, 0, 1)
		c.Writer(t, kafkatest.Name("writer")).Write(marked, 0, 1).Commit()
		for _, topic := range []string{appended, marked} {
			r := report(t, c, "partitions", "--group", standAt(t, c, topic, 0), "--max-lag", "0s", "--observe", "0")
			assert.Equal(t, inspect.Confirmed, r.only(t, "partition-lagging").Confidence)
		}
	})
}

func TestOldEventTimesInFlightAreNotLag(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		const day = 24 * time.Hour
		one := c.Topic(t, 1)
		c.ProduceAt(t, one, 0, ago(1, day)...)
		requireLag(t, c, standAt(t, c, one, 0), 1)

		stragglers := c.Topic(t, 1)
		c.ProduceAt(t, stragglers, 0, append(ago(5, 0), ago(3, day)...)...)
		requireLag(t, c, standAt(t, c, stragglers, 5), 3)

		backfill := c.Topic(t, 1)
		c.ProduceAt(t, backfill, 0, ago(10, day)...)
		group := standAt(t, c, backfill, 0)
		kafkatest.Repeat(t, func(ctx context.Context) error {
			return c.Client.ProduceSync(ctx, &kgo.Record{Topic: backfill, Timestamp: time.Now().Add(-day)}).FirstErr()
		})
		r := report(t, c, "partitions", "--group", group, "--observe", "1m")
		assert.Equal(t, 0, r.exit, r)
	})
}

func TestReaderOneCheckpointBehindIsNotLagging(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic, regular := c.Topic(t, 1, "message.timestamp.type=LogAppendTime"), kafkatest.Name("regular")
		for checkpoint := range int64(4) {
			c.Produce(t, topic, 0, 5)
			c.Commit(t, regular, topic, 0, 5*(checkpoint+1))
		}
		c.Produce(t, topic, 0, 5)
		once := standAt(t, c, topic, 20)

		r := report(t, c, "partitions", "--group", regular, "--group", once, "--max-lag", "0s", "--observe", "0")
		assert.Equal(t, once, r.only(t, "partition-lagging").Subject.Group, "the other's commits show its interval")
	})
}

func TestStalledPartitionStandsStillWhileItsSiblingAdvances(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(t, 3)
		c.Produce(t, topic, 0, 1)
		c.ProduceAt(t, topic, 1, ago(10, time.Hour)...)
		c.ProduceAt(t, topic, 2, ago(10, time.Hour)...)
		group := standAt(t, c, topic, 1, 4, 10)
		kafkatest.Repeat(t, func(ctx context.Context) error {
			record, err := c.Client.ProduceSync(ctx, &kgo.Record{Topic: topic}).First()
			if err != nil {
				return err
			}
			var offsets kadm.Offsets
			offsets.AddOffset(topic, 0, record.Offset+1, -1)
			return c.Admin.CommitAllOffsets(ctx, group, offsets)
		})

		var r result
		kafkatest.Await(t, "two commits on the sibling", func() error {
			r = report(t, c, "partitions", "--group", group, "--observe", "1s")
			return r.confirmed("partition-stalled")
		})
		assert.EqualValues(t, 1, *r.only(t, "partition-stalled").Subject.Partition)
	})
}

func TestBlockedPartitionNamesTheTransaction(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(t, 2)
		c.Produce(t, topic, 0, 2)
		hung := c.Writer(t, kafkatest.Name("hung")).Hang(topic, 0, 3)
		open := c.Writer(t, kafkatest.Name("open")).Write(topic, 1, 1)
		group := standAt(t, c, topic, 2, 0)

		r := report(t, c, "partitions", "--group", group)
		f := r.only(t, "partition-blocked")
		assert.Equal(t, hung.ID, f.Subject.TransactionalID)
		assert.Equal(t, []any{inspect.Critical, inspect.Confirmed}, []any{f.Severity, f.Confidence})
		assert.Equal(t, []int64{0, 3}, []int64{*r.Partitions[0].Lag, *r.Partitions[0].Withheld})

		uncommitted := standAt(t, c, topic, 5, 0)
		assert.Empty(t, report(t, c, "partitions", "--group", uncommitted).Findings, "it reads past open transactions")
		r = report(t, c, "partitions", "--group", uncommitted, "--max-age", "1ms")
		assert.Equal(t, open.ID, r.only(t, "partition-blocked").Subject.TransactionalID)
	})
}

func TestRetentionNearsAndOvertakesAReader(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		judge := func(topic string, offset int64) result {
			return report(t, c, "partitions", "--group", standAt(t, c, topic, offset), "--observe", "0")
		}
		topic := c.Topic(t, 1, "retention.ms=36000000")
		c.ProduceAt(t, topic, 0, append(ago(10, 9*time.Hour), ago(10, 0)...)...)
		expiring := judge(topic, 2).of("partition-expiring")
		require.Len(t, expiring, 1)
		assert.Contains(t, expiring[0].Summary, "Retention (10h) may delete the first in 5")

		small := c.Topic(t, 1, "retention.bytes=1000", "compression.type=uncompressed")
		c.ProduceAt(t, small, 0, ago(100, time.Hour)...)
		assert.Len(t, judge(small, 0).of("partition-expiring"), 1)
		assert.Empty(t, judge(small, 90).of("partition-expiring"))

		c.Trim(t, topic, 0, 12)
		r := judge(topic, 2)
		f := r.only(t, "partition-overrun")
		assert.Equal(t, []any{inspect.Critical, inspect.Confirmed}, []any{f.Severity, f.Confidence})
		assert.Contains(t, f.Summary, "10 offsets")
		assert.EqualValues(t, 8, *r.Partitions[0].Lag)

		r = judge(topic, 5000)
		assert.Contains(t, r.only(t, "partition-overrun").Summary, "whose log ends at 20")
		assert.Nil(t, r.Partitions[0].Lag)

		quiet := c.Topic(t, 1)
		c.Writer(t, kafkatest.Name("writer")).Write(quiet, 0, 3).Commit()
		c.Trim(t, quiet, 0, 4)
		assert.Equal(t, 0, judge(quiet, 3).exit, "only the marker went unread")
	})
}

func TestSkewGoesByRecentTraffic(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(t, 3)
		c.ProduceAt(t, topic, 0, ago(5000, 2*time.Hour)...)
		for partition := range int32(3) {
			c.Produce(t, topic, partition, 400)
		}
		assert.Empty(t, report(t, c, "partitions", "--group", standAt(t, c, topic, 5400, 400, 400)).Findings, "partition 0 is only older")

		c.Produce(t, topic, 2, 3000)
		f := report(t, c, "partitions", "--group", standAt(t, c, topic, 5400, 400, 3400)).only(t, "partition-skew")
		assert.Equal(t, []any{inspect.Info, int32(2)}, []any{f.Severity, *f.Subject.Partition})
	})
}
