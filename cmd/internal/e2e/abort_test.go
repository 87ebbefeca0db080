package e2e

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect/plan"
	"example.com/fkinspect/kafkax/kafkatest"
)

func TestAbortEndsASilentTransactionOnce(t *testing.T) {
	eachWriteCluster(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic, group := c.Topic(t, 2), kafkatest.Name("billing")
		c.Commit(t, group, topic, 0, 0)
		w := c.Writer(t, kafkatest.Name("app")).Write(topic, 0, 3).Write(topic, 1, 2)
		abort := func(args ...string) written { return write(t, c.Addr, "abort", append(args, "--id", w.ID)...) }

		abort("--yes", "--max-age", "1h").requireRefused(t, "not been silent for 1h")
		awaitSilence()
		dry := abort("--dry-run", "--yes").requireAll(t, 1, plan.Planned)
		assert.Equal(t, []string{group}, dry.Plan.Unblocks)
		assert.EqualValues(t, 5, *dry.Actions[0].RecordsAtMost)
		assert.Empty(t, dry.audit)
		abort().requireRefused(t, "no terminal")
		abort("--yes", "--expect-cluster-id", "another").requireRefused(t, "This is cluster "+dry.Plan.ClusterID)
		for _, unwritable := range []string{t.TempDir(), "/dev/full"} {
			r := run(t, "abort", "--id", w.ID, "-b", c.Addr, "--yes", "--max-age", "1s", "--observe", "0", "--audit-log", unwritable)
			assert.Equal(t, 1, r.exit, r)
			assert.Contains(t, r.stdout, "audit log")
		}
		require.Equal(t, "Ongoing", c.Describe(t, w.ID).State)

		done := abort("--yes", "--expect-cluster-id", dry.Plan.ClusterID).requireAll(t, 1, plan.Done)
		after := c.Describe(t, w.ID)
		assert.Equal(t, fmt.Sprint("CompleteAbort ", w.Epoch+1), fmt.Sprint(after.State, " ", after.ProducerEpoch))
		assert.Zero(t, withheld(t, c, topic))
		assert.Empty(t, c.ReadCommitted(t, topic))
		if len(c.Brokers) > 0 {
			want := map[bool]string{true: "EndTxn v5", false: "InitProducerID v4"}[filepath.Base(t.Name()) == "kafka-4"]
			assert.Equal(t, []string{want}, done.requests())
		}
		require.Len(t, done.audit, 2)
		assert.Subset(t, done.audit[1], map[string]any{
			"format": 1.0, "event": "outcome", "outcome": "done", "transactional_id": w.ID, "cluster_id": dry.Plan.ClusterID, "run": done.audit[0]["run"],
		})

		abort("--yes", "--accept-data-loss").requireRefused(t, "its state is CompleteAbort")
		c.Writer(t, w.ID).Write(topic, 0, 1).Commit() // the id is not wedged
	})
}

func TestAbortEndsEveryTransactionOfAWideJob(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		const subtasks = 40
		topic, prefix := c.Topic(t, 1), kafkatest.Name("wide")
		for subtask := range subtasks {
			c.Writer(t, fmt.Sprintf("%s-%d-1", prefix, subtask)).Write(topic, 0, 1)
		}
		nested := c.Writer(t, prefix+"-eu-0-1").Write(topic, 0, 1)

		done := write(t, c.Addr, "abort", "--prefix", prefix, "--yes", "--accept-data-loss").requireAll(t, subtasks, plan.Done)
		assert.Len(t, done.audit, 2*subtasks)
		nested.Commit()
		assert.Equal(t, []string{nested.ID + " 0"}, c.ReadCommitted(t, topic))
	})
}

func TestAbortRefusesWhatNoWriteCanHelp(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic, typo := c.Topic(t, 1), kafkatest.Name("typo")
		stuck := c.Writer(t, kafkatest.Name("stuck")).Write(topic, 0, 1)
		c.SetTopic(t, topic, "max.message.bytes", "10")
		stuck.End(true).AwaitState("PrepareCommit")

		force := func(args ...string) written {
			return write(t, c.Addr, "abort", append(args, "--yes", "--accept-data-loss")...)
		}
		force("--id", stuck.ID).requireRefused(t, "no request can change it")
		force("--id", typo).requireRefused(t, "no such transactional id")
		assert.Empty(t, c.Describe(t, typo).State, "an unknown id is not created")
		force("--prefix", typo).requireRefused(t, "No transaction under prefix")
		force("--topic", topic, "--partition", "0").requireRefused(t, "abort --id "+stuck.ID)

		r := run(t, "abort", "-b", c.Addr, "--topic", topic, "--partition", "1", "--dry-run")
		assert.Equal(t, 2, r.exit)
		assert.Contains(t, r.stderr, "has 1 partition")
	})
}

func TestAbortClearsAHangAndNothingBesideIt(t *testing.T) {
	eachWriteCluster(t, func(t *testing.T, c *kafkatest.Cluster) {
		idle := func(t *testing.T) *kafkatest.Writer { return c.Writer(t, kafkatest.Name("hung")) }
		for name, tc := range map[string]struct {
			writer   func(*testing.T, string) *kafkatest.Writer
			requests []string
		}{
			"idle id": {func(t *testing.T, _ string) *kafkatest.Writer { return idle(t) }, []string{"InitProducerID v4", "WriteTxnMarkers v1"}},
			"after an abort": {
				func(t *testing.T, topic string) *kafkatest.Writer { return idle(t).Write(topic, 0, 1).Abort() },
				[]string{"InitProducerID v4", "WriteTxnMarkers v1"},
			},
			"fenced writer": {
				func(t *testing.T, _ string) *kafkatest.Writer { old := idle(t); c.Writer(t, old.ID); return old },
				[]string{"WriteTxnMarkers v1"},
			},
			"unknown producer": {
				func(t *testing.T, _ string) *kafkatest.Writer {
					return c.UnknownWriter(t, kafkatest.Name("nobody"), 876_543_210)
				},
				[]string{"WriteTxnMarkers v1"},
			},
		} {
			t.Run(name, func(t *testing.T) {
				topic := c.Topic(t, 1)
				hung := tc.writer(t, topic).Hang(topic, 0, 3)
				bystander := c.Writer(t, kafkatest.Name("bystander")).Write(topic, 0, 1)

				done := write(t, c.Addr, "abort", "--topic", topic, "--partition", "0", "--yes").requireAll(t, 1, plan.Done)
				assert.Equal(t, tc.requests, done.requests())
				assert.Equal(t, []string{bystander.ID}, done.Plan.Leaves)
				write(t, c.Addr, "abort", "--topic", topic, "--partition", "0", "--yes", "--accept-data-loss").requireRefused(t, "Nothing hangs")

				bystander.Write(topic, 0, 1).Commit()
				next := c.Writer(t, hung.ID).Write(topic, 0, 1).Commit() // its coordinator is not locked out
				assert.Equal(t, []string{bystander.ID + " 0", bystander.ID + " 1", next.ID + " 0"}, c.ReadCommitted(t, topic))
			})
		}

		t.Run("its id is open elsewhere", func(t *testing.T) {
			topic := c.Topic(t, 2)
			idle(t).Write(topic, 1, 1).Hang(topic, 0, 1)
			write(t, c.Addr, "abort", "--topic", topic, "--partition", "0", "--yes", "--accept-data-loss").requireRefused(t, "End that one first")
		})
	})
}

func TestAbortClearsAHangOnConsumerOffsets(t *testing.T) {
	kafkatest.EachVersion(t, func(t *testing.T, version kafkatest.Version) {
		// The marker would also clear the hangs that other tests leave on a shared cluster's partition.
		c := kafkatest.Start(t, version, kafkatest.Options{Settings: map[string]string{"offsets.topic.num.partitions": "1"}})
		topic, group, other := c.Topic(t, 1), kafkatest.Name("group"), kafkatest.Name("other")
		c.Commit(t, group, topic, 0, 5)
		c.Writer(t, kafkatest.Name("hung")).HangOffset(group, topic, 0, 9)
		bystander := c.Writer(t, kafkatest.Name("bystander")).CommitOffset(other, topic, 0, 7)
		stableOffset := func(group string) (int64, error) {
			impatient, err := c.NewClient(kgo.RequestRetries(0))
			require.NoError(t, err)
			defer impatient.Close()
			offsets, err := kadm.NewClient(impatient).FetchOffsets(kadm.RequireStable(t.Context()), group)
			return offsets[topic][0].At, errors.Join(err, offsets.Error())
		}
		_, err := stableOffset(group)
		require.ErrorContains(t, err, "UNSTABLE_OFFSET_COMMIT")

		done := write(t, c.Addr, "abort", "--topic", "__consumer_offsets", "--partition", "0", "--yes").requireAll(t, 1, plan.Done)
		assert.Equal(t, []string{group}, done.Plan.Unblocks)
		bystander.Commit()
		for group, want := range map[string]int64{group: 5, other: 7} {
			kafkatest.Await(t, "a stable offset", func() error {
				got, err := stableOffset(group)
				assert.True(t, err != nil || got == want, "%s is at %d", group, got)
				return err
			})
		}
	})
}

func TestForcedAbortNeverLetsALiveWriterCommitTheRemainder(t *testing.T) {
	eachWriteCluster(t, func(t *testing.T, c *kafkatest.Cluster) {
		for name, options := range map[string][]kgo.Opt{"newest protocol": nil, "transaction version 1": {kafkatest.TV1()}} {
			t.Run(name, func(t *testing.T) {
				topic, id := c.Topic(t, 2), kafkatest.Name("live")
				producer, err := c.NewClient(append(options, kgo.TransactionalID(id), kgo.TransactionTimeout(10*time.Minute))...)
				require.NoError(t, err)
				defer producer.Close()
				require.NoError(t, producer.BeginTransaction())
				require.NoError(t, producer.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Partition: 0}).FirstErr())

				done := write(t, c.Addr, "abort", "--id", id, "--yes", "--max-age", "1h", "--accept-data-loss").requireAll(t, 1, plan.Done)
				assert.True(t, done.Actions[0].Forced)
				// A new partition is where an unfenced producer would carry on.
				wrote := producer.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Partition: 1}).FirstErr()
				committed := producer.EndTransaction(t.Context(), kgo.TryCommit)
				require.Error(t, wrote)
				require.Error(t, committed)
				assert.Empty(t, c.ReadCommitted(t, topic))
			})
		}
	})
}

func TestACutConnectionGivesUnknownAndARerunIsSafe(t *testing.T) {
	eachWriteCluster(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(t, 2)
		zombie := c.Writer(t, kafkatest.Name("zombie")).Write(topic, 0, 1)
		c.UnknownWriter(t, kafkatest.Name("nobody"), 765_432_109).Hang(topic, 1, 1)
		bystander := c.Writer(t, kafkatest.Name("bystander")).Write(topic, 0, 1).Write(topic, 1, 1)
		awaitSilence()
		var sent atomic.Int32
		cut := wiretap(t, c, func(kmsg.Key) bool { sent.Add(1); return false })

		for i, target := range [][]string{{"--yes", "--id", zombie.ID}, {"--yes", "--topic", topic, "--partition", "1"}} {
			first := write(t, cut, "abort", target...).requireAll(t, 1, plan.Unknown)
			assert.Equal(t, "unknown", first.audit[1]["outcome"])
			zombie.AwaitState("CompleteAbort")
			write(t, cut, "abort", target...).requireRefused(t, "")
			assert.EqualValues(t, i+1, sent.Load())
		}
		bystander.Commit()
		assert.Len(t, c.ReadCommitted(t, topic), 2)
	})
}

func TestACommitThatBeatsTheAbortIsNeverCalledDone(t *testing.T) {
	eachWriteCluster(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(t, 1)
		w := c.Writer(t, kafkatest.Name("racer")).Write(topic, 0, 2)
		awaitSilence()
		r := write(t, wiretap(t, c, func(kmsg.Key) bool { w.Commit(); return true }), "abort", "--id", w.ID, "--yes")
		assert.Contains(t, []plan.Outcome{plan.Unknown, plan.Refused}, r.Actions[0].Outcome, r.result)
		assert.Len(t, c.ReadCommitted(t, topic), 2)
	})
}

func TestAbortUnderACLs(t *testing.T) {
	kafkatest.EachSecured(t, func(t *testing.T, c *kafkatest.SecuredCluster) {
		topic := c.Topic(t, 2)
		live := c.Writer(t, kafkatest.Name("secret")).Write(topic, 0, 1)
		c.UnknownWriter(t, kafkatest.Name("nobody"), 654_321_098).Hang(topic, 1, 1)
		abort := func(acls []kafkatest.ACL, args ...string) written {
			return write(t, c.SASL, "abort", append(append(args, "--yes"), c.User(t, acls...).Flags...)...)
		}
		read, describe := kafkatest.ACL("Read topic *"), kafkatest.ACL("Describe transactional-id *")
		deny := kafkatest.ACL("deny Describe transactional-id " + live.ID)
		partition := func(number string) []string { return []string{"--topic", topic, "--partition", number} }

		abort([]kafkatest.ACL{read, describe, deny, "Alter cluster"}, append(partition("0"), "--accept-data-loss")...).requireRefused(t, "ACLs hide")
		abort([]kafkatest.ACL{read, describe, deny, "ClusterAction cluster"}, partition("0")...).requireRefused(t, "DENY rule")
		abort([]kafkatest.ACL{describe, "Describe topic *"}, "--id", live.ID, "--accept-data-loss").requireRefused(t, "needs Read")
		abort([]kafkatest.ACL{describe}, "--id", live.ID, "--accept-data-loss").requireRefused(t, "topics are hidden")

		denied := abort([]kafkatest.ACL{read, describe, "Describe cluster"}, partition("1")...).requireAll(t, 1, plan.Refused)
		assert.Contains(t, denied.Actions[0].Reason, "needs Alter or ClusterAction")
		abort([]kafkatest.ACL{read, describe, "ClusterAction cluster"}, append(partition("1"), "--accept-data-loss")...).requireAll(t, 1, plan.Done)

		awaitSilence()
		own := []kafkatest.ACL{kafkatest.ACL("Read topic " + topic), kafkatest.ACL("Write transactional-id " + live.ID)}
		abort(own, "--id", live.ID).requireAll(t, 1, plan.Done)
		assert.Zero(t, withheld(t, c.Cluster, topic))
	})
}
