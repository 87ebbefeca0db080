package e2e

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/kafkax/kafkatest"
)

// verdicts returns the verdict on each open transaction, by producer id.
func (r result) verdicts() map[int64]txn.Verdict {
	verdicts := map[int64]txn.Verdict{}
	for _, row := range r.Transactions {
		verdicts[row.ProducerID] = row.Verdict
	}
	return verdicts
}

// awaitAge waits until the writer's transaction is this old by the coordinator's record.
func awaitAge(t *testing.T, c *kafkatest.Cluster, w *kafkatest.Writer, age time.Duration) {
	t.Helper()
	start := time.UnixMilli(c.Describe(t, w.ID).StartTimestamp)
	kafkatest.Await(t, w.ID+" to age", func() error {
		if time.Since(start) < age {
			return errors.New("too young")
		}
		return nil
	})
}

func TestHangIsProvedAtAnyAge(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		stamped := func(t *testing.T, skew time.Duration) *kafkatest.Writer {
			w := c.Writer(t, kafkatest.Name("hung"))
			w.Stamp = time.Now().Add(skew)
			return w
		}
		for name, stage := range map[string]func(*testing.T, string) *kafkatest.Writer{
			"seconds old": func(t *testing.T, topic string) *kafkatest.Writer { return stamped(t, 0).Hang(topic, 1, 3) },
			"future timestamps": func(t *testing.T, topic string) *kafkatest.Writer {
				return stamped(t, 50*time.Minute).Hang(topic, 1, 3)
			},
			"unknown producer": func(t *testing.T, topic string) *kafkatest.Writer {
				return c.UnknownWriter(t, kafkatest.Name("nobody"), 987_654_321).Hang(topic, 1, 3)
			},
			"late write after an abort": func(t *testing.T, topic string) *kafkatest.Writer {
				return stamped(t, 0).Write(topic, 0, 1).Abort().Hang(topic, 1, 3)
			},
			"its id is open elsewhere": func(t *testing.T, topic string) *kafkatest.Writer {
				return stamped(t, 0).Write(c.Topic(t, 1), 0, 1).Hang(topic, 1, 3)
			},
		} {
			t.Run(name, func(t *testing.T) {
				topic := c.Topic(t, 2)
				c.Produce(t, topic, 1, 5)
				hung := stage(t, topic)
				// The look-alike: open on the same partition, with timestamps a day old.
				live := stamped(t, -24*time.Hour).Write(topic, 1, 4)

				r := report(t, c, "txn", "--topic", topic)
				f := r.only(t, "txn-hanging")
				assert.Equal(t, 1, r.exit)
				assert.Empty(t, r.Gaps)
				assert.Equal(t, map[int64]txn.Verdict{hung.ProducerID: txn.Hanging, live.ProducerID: txn.Healthy}, r.verdicts())
				assert.Equal(t, inspect.Confirmed, f.Confidence)
				assert.Equal(t, []inspect.BlockedPartition{{Partition: inspect.Partition{Topic: topic, Number: 1}, Withheld: new(int64(7))}}, f.Blocked)
				assert.Contains(t, f.Evidence, inspect.Evidence{Name: "first offset", Value: "5"})
				assert.Equal(t, fmt.Sprintf("fkinspect abort --topic %s --partition 1 --dry-run -b %s", topic, c.Addr), f.NextCommand)
			})
		}
	})
}

func TestHangNamesOnlyTheGroupsThatItStops(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(t, 2)
		c.Produce(t, topic, 0, 5)
		c.Writer(t, kafkatest.Name("hung")).Hang(topic, 0, 3)
		at, behind, sibling := kafkatest.Name("at"), kafkatest.Name("behind"), kafkatest.Name("sibling")
		c.Commit(t, at, topic, 0, 5)
		c.Commit(t, behind, topic, 0, 2)
		c.Commit(t, sibling, topic, 1, 0)
		c.Commit(t, kafkatest.Name("uncommitted-reader"), topic, 0, 8)
		c.Commit(t, kafkatest.Name("elsewhere"), c.Topic(t, 1), 0, 0)

		assert.Equal(t, []string{at, behind, sibling}, report(t, c, "txn", "--topic", topic).only(t, "txn-hanging").BlockedGroups)
	})
}

func TestHangOutlivesItsRecords(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		for name, start := range map[string]int64{"cut mid-batch": 2, "cut past the hang": 6, "log emptied": 10} {
			t.Run(name, func(t *testing.T) {
				topic := c.Topic(t, 1)
				c.Writer(t, kafkatest.Name("hung")).Hang(topic, 0, 4)
				c.Produce(t, topic, 0, 6)
				c.Trim(t, topic, 0, start)

				f := report(t, c, "txn", "--topic", topic).only(t, "txn-hanging")
				assert.Equal(t, 10-start, *f.Blocked[0].Withheld)
			})
		}
	})
}

func TestHangOnConsumerOffsetsNamesItsGroup(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic, group := c.Topic(t, 1), kafkatest.Name("billing")
		hung := c.Writer(t, kafkatest.Name("hung")).HangOffset(group, topic, 0, 7)
		for range 6 { // some share its partition
			c.Commit(t, kafkatest.Name("bystander"), topic, 0, 0)
		}

		r := report(t, c, "txn", "--observe", "0")
		require.Equal(t, txn.Hanging, r.verdicts()[hung.ProducerID], r)
		for _, f := range r.of("txn-hanging") {
			if *f.Subject.ProducerID == hung.ProducerID {
				assert.Equal(t, "__consumer_offsets", f.Subject.Topic)
				assert.Equal(t, group, f.Subject.Group)
				assert.Equal(t, []string{group}, f.BlockedGroups)
			}
		}
	})
}

func TestSilentTransactionsAreZombiesAndWrittenOnesOverdue(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic, prefix := c.Topic(t, 1), kafkatest.Name("orders")
		flink := c.Writer(t, prefix+"-3-812").Write(topic, 0, 1)
		other := c.Writer(t, kafkatest.Name("ledger")).Write(topic, 0, 1)
		alive := c.Writer(t, kafkatest.Name("batch")).Write(topic, 0, 1)

		young := report(t, c, "txn", "--topic", topic)
		assert.Equal(t, 0, young.exit, young)
		assert.Empty(t, young.Findings)

		awaitAge(t, c, alive, time.Second)
		done := make(chan result)
		go func() { done <- run(t, "txn", "--topic", topic, "--max-age", "1s", "-b", c.Addr, "-o", "json") }()
		var r result
		for r.stdout == "" {
			select {
			case r = <-done:
			case <-time.After(50 * time.Millisecond):
				alive.Write(topic, 0, 1)
			}
		}
		r.decode(t)

		assert.Equal(t, 1, r.exit)
		assert.Equal(t, map[int64]txn.Verdict{flink.ProducerID: txn.Zombie, other.ProducerID: txn.Zombie, alive.ProducerID: txn.Overdue}, r.verdicts())
		zombies := r.of("txn-zombie")
		require.Len(t, zombies, 2)
		assert.Equal(t, inspect.Suspected, zombies[0].Confidence)
		assert.Equal(t, inspect.Subject{
			TransactionalID: flink.ID, Prefix: prefix, Subtask: new(int32(3)), ProducerID: &flink.ProducerID, Topic: topic, Partition: new(int32(0)),
		}, zombies[0].Subject)
		assert.Contains(t, zombies[0].Remedy, "Restore the job")
		assert.Empty(t, zombies[1].Subject.Prefix)
		assert.NotContains(t, zombies[1].Remedy, "Restore the job")
	})
}

func TestTransactionThatItsWriterPassedIsAConfirmedZombie(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic, prefix := c.Topic(t, 1), kafkatest.Name("orders")
		left := c.Writer(t, prefix+"-0-7").Write(topic, 0, 1)
		c.Writer(t, prefix+"-0-8").Write(topic, 0, 1).Commit()

		r := report(t, c, "txn", "--topic", topic, "--observe", "2s")
		f := r.only(t, "txn-zombie")
		assert.Equal(t, 1, r.exit)
		assert.Equal(t, left.ID, f.Subject.TransactionalID)
		assert.Equal(t, inspect.Confirmed, f.Confidence)
	})
}

func TestStuckPrepareCommit(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(t, 1)
		stuck := c.Writer(t, kafkatest.Name("stuck")).Write(topic, 0, 2)
		c.SetTopic(t, topic, "max.message.bytes", "10") // too small for a marker
		kafkatest.Await(t, "the limit to apply", func() error {
			if c.Client.ProduceSync(t.Context(), &kgo.Record{Topic: topic}).FirstErr() == nil {
				return errors.New("a record still fits")
			}
			return nil
		})
		stuck.End(true)

		r := report(t, c, "txn", "--topic", topic, "--observe", "2s")
		assert.Equal(t, inspect.Confirmed, r.only(t, "txn-stuck").Confidence)
		assert.Equal(t, 1, r.exit)
		assert.Equal(t, "PrepareCommit", c.Describe(t, stuck.ID).State)
	})
}

func TestExpiringTransactionGivesTheBrokersDeadline(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		const timeout = 40 * time.Second
		topic := c.Topic(t, 1)
		w := c.WriterWithTimeout(t, kafkatest.Name("orders")+"-0-1", timeout).Write(topic, 0, 3)
		deadline := time.UnixMilli(c.Describe(t, w.ID).StartTimestamp).Add(timeout)
		assert.Empty(t, report(t, c, "txn", "--topic", topic).Findings)

		awaitAge(t, c, w, timeout*8/10)
		f := report(t, c, "txn", "--topic", topic).only(t, "txn-expiring")
		assert.Equal(t, inspect.Critical, f.Severity)
		assert.Contains(t, f.Summary, deadline.UTC().Format(time.RFC3339))
		assert.Contains(t, f.Evidence, inspect.Evidence{Name: "records at stake", Value: "at most 3"})

		w.AwaitState("CompleteAbort")
		assert.False(t, time.Now().Before(deadline), "the broker aborted it before the deadline that was given")
	})
}

func TestMistypedTopicGivesTheNearestNames(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(t, 1)
		typo := "tpoic" + topic[len("topic"):]
		r := run(t, "txn", "-b", c.Addr, "--topic", typo)
		assert.Equal(t, 2, r.exit)
		assert.Empty(t, r.stdout)
		assert.Contains(t, r.stderr, "did you mean "+topic)

		topics, err := c.Admin.ListTopics(t.Context())
		require.NoError(t, err)
		assert.NotContains(t, topics, typo)
	})
}
