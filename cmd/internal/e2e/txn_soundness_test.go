package e2e

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/kafkax/kafkatest"
)

// startWriters keeps a topic busy with healthy producers, and returns their counts of commits.
func startWriters(t *testing.T, c *kafkatest.Cluster, topic string, partitions int32) []*atomic.Int64 {
	t.Helper()
	var commits []*atomic.Int64
	for _, load := range []kafkatest.Load{
		{Every: 20 * time.Millisecond, TV1: true},
		{Every: 20 * time.Millisecond}, // TV2 on Kafka 4
		{Every: 700 * time.Millisecond, Behind: 24 * time.Hour},
		{Every: 100 * time.Millisecond, TV1: true}, // as Kafka Streams does
	} {
		load.ID, load.Topic, load.Partitions = kafkatest.Name("busy"), topic, partitions
		commits = append(commits, c.Busy(t, load))
	}
	return commits
}

// readOnlyCommands returns command lines for each command that must change
// nothing. They name topics, groups and ids that a fresh cluster lacks.
func readOnlyCommands(t *testing.T, c *kafkatest.Cluster) (commands [][]string) {
	t.Helper()
	absent := subject{names: map[string]string{
		"AGE": "1s", "LIMIT": "1s",
		"STANDBY":    c.Proxy(t, kafkatest.Link{}).Addr, // the same cluster, by another address
		"CHECKPOINT": capturedMetadata(t, "2.2.0-plain"),
		"LOG":        kafkatest.Testdata("logs", "2.2.0", "dropped-commit-on-restore.log.gz"),
		"CONFIG":     writeFile(t, "fkinspect.yaml", "jobs: {prefix: PREFIX, group: GROUP, topic: IN}"),
	}}
	for _, line := range []string{
		"txn --prefix PREFIX --upgrade --transaction-timeout 1h --checkpoint CHECKPOINT",
		"watermark --group GROUP",
		"mirror --target STANDBY",
		"mirror --target STANDBY --group GROUP",
		"check",
	} {
		commands = append(commands, append(absent.args(line), "-b", c.Addr))
	}
	for _, q := range questions {
		commands = append(commands, append(absent.args(q.line), "-b", c.Addr))
	}
	for _, flag := range []string{"--topic", "--prefix", "--id"} {
		commands = append(commands, []string{"__complete", "abort", "-b", c.Addr, flag, ""})
	}
	return append(commands, []string{"__complete", "partitions", "-b", c.Addr, "--group", ""})
}

// One cluster serves both parts, as the first needs it fresh and the second needs it faultless.
func TestLookingChangesNothingAndHealthyWritersRaiseNoAlarm(t *testing.T) {
	kafkatest.EachVersion(t, func(t *testing.T, version kafkatest.Version) {
		c := kafkatest.Start(t, version, kafkatest.Options{})
		for _, command := range []string{"txn", "partitions", "check"} {
			assert.Equal(t, 0, report(t, c, command).exit, command)
		}
		for _, args := range readOnlyCommands(t, c) {
			do := run
			if args[0] == "serve" {
				do = serveOnce
			}
			assert.NotContains(t, do(t, args...).stderr, "--help", "%v did not get as far as the cluster", args)
		}
		// Topics are created in order, so any that a command asked for is there before this one.
		topic := c.Topic(t, 3)
		topics, err := c.Admin.ListTopicsWithInternal(t.Context())
		require.NoError(t, err)
		require.Equal(t, []string{topic}, topics.Names())

		commits := startWriters(t, c, topic, 3)
		sawOpen := 0
		for scan := range 2000 {
			// A healthy commit ends a wait at once, however long the wait may be.
			r := report(t, c, "txn", "--observe", []string{"0", "1m"}[scan%2])
			require.Equal(t, 0, r.exit, "scan %d: %v", scan, r)
			require.Empty(t, r.Findings, "scan %d", scan)
			sawOpen += min(1, len(r.Transactions))
		}
		assert.Greater(t, sawOpen, 1000, "the writers were not busy")
		for _, count := range commits {
			assert.Greater(t, count.Load(), int64(1))
		}
	})
}

// The parts share three brokers, and each leaves them running.
func TestSickCluster(t *testing.T) {
	kafkatest.EachVersion(t, func(t *testing.T, version kafkatest.Version) {
		c := kafkatest.Start(t, version, kafkatest.Options{Brokers: 3, Settings: map[string]string{
			"transaction.state.log.replication.factor": "2",
			"offsets.topic.replication.factor":         "3",
		}})
		t.Run("coordinators move and a broker restarts", func(t *testing.T) { testMovingCoordinators(t, c) })
		t.Run("a deposed coordinator still answers", func(t *testing.T) { testDeposedCoordinator(t, c) })
		t.Run("a broker is frozen, then stopped", func(t *testing.T) { testLostBroker(t, c) })
	})
}

func testMovingCoordinators(t *testing.T, c *kafkatest.Cluster) {
	topic := c.TopicOn(t, []int32{1, 2}, []int32{2, 3}, []int32{3, 1})
	// A transaction that stays open throughout is the one most easily taken for a hang.
	var steady []*kafkatest.Writer
	for i := range int32(6) {
		steady = append(steady, c.Writer(t, kafkatest.Name("steady")).Write(topic, i%3, 1))
	}
	hung := c.UnknownWriter(t, kafkatest.Name("nobody"), 987_654_321).Hang(topic, 0, 1)
	startWriters(t, c, topic, 3)

	var scans []result
	var wg sync.WaitGroup
	var over atomic.Bool
	wg.Go(func() {
		for !over.Load() {
			scans = append(scans, run(t, "txn", "--observe", "0", "-b", c.Addr, "-o", "json"))
		}
	})
	func() {
		defer wg.Wait()
		defer over.Store(true)
		for range 10 {
			swapLeaders(t, c, "__transaction_state", topic)
		}
		c.Brokers[2].Stop()
		require.NoError(t, c.Brokers[2].Start())
		swapLeaders(t, c, "__transaction_state", topic)
	}()

	verified := 0
	for _, r := range scans {
		if r.exit == 2 { // its seed went down between two requests
			continue
		}
		r.decode(t)
		for _, f := range r.Findings {
			require.Equal(t, hung.ProducerID, *f.Subject.ProducerID, "a false alarm: %v", r)
		}
		if len(r.Gaps) == 0 {
			verified++
			require.Equal(t, txn.Hanging, r.verdicts()[hung.ProducerID], "false comfort: %v", r)
		}
	}
	t.Logf("%d scans, %d of them without a gap", len(scans), verified)
	assert.Positive(t, verified)
	for _, w := range steady {
		w.Commit()
	}
}

// swapLeaders hands each partition of the topics to its other replica.
func swapLeaders(t *testing.T, c *kafkatest.Cluster, names ...string) {
	t.Helper()
	topics, err := c.Admin.ListTopicsWithInternal(t.Context(), names...)
	require.NoError(t, err)
	coordinators := awaitCoordinators(t, c, nil)
	var order kadm.AlterPartitionAssignmentsReq
	topics.EachPartition(func(p kadm.PartitionDetail) {
		replicas := slices.Clone(p.Replicas)
		if replicas[0] == p.Leader {
			slices.Reverse(replicas)
		}
		order.Assign(p.Topic, p.Partition, replicas)
	})
	_, err = c.Admin.AlterPartitionAssignments(t.Context(), order)
	require.NoError(t, err)

	kafkatest.Await(t, "the leaders to move", func() error {
		if _, err := c.Admin.ElectLeaders(t.Context(), kadm.ElectPreferredReplica, topics.TopicsSet()); err != nil {
			return err
		}
		now, err := c.Admin.ListTopicsWithInternal(t.Context(), names...)
		now.EachPartition(func(p kadm.PartitionDetail) {
			if p.Leader != order[p.Topic][p.Partition][0] {
				err = fmt.Errorf("%s-%d is still led by %d", p.Topic, p.Partition, p.Leader)
			}
		})
		return err
	})
	// A Kafka 3 coordinator that is deposed before it has loaded lets writers leave true hangs (KAFKA-18137).
	awaitCoordinators(t, c, coordinators)
}

// awaitCoordinators waits until every broker has loaded its ids, and none has one that it had before.
func awaitCoordinators(t *testing.T, c *kafkatest.Cluster, before kadm.ListedTransactions) (now kadm.ListedTransactions) {
	t.Helper()
	kafkatest.Await(t, "the coordinators to load", func() (err error) {
		now, err = c.Admin.ListTransactions(t.Context(), nil, nil)
		for id, old := range before {
			if moved, listed := now[id]; !listed || moved.Coordinator == old.Coordinator {
				return errors.Join(err, fmt.Errorf("%s has not moved", id))
			}
		}
		return err
	})
	return now
}

func testLostBroker(t *testing.T, c *kafkatest.Cluster) {
	lost := c.Brokers[2]
	quiet, blocked := c.TopicOn(t, []int32{1}, []int32{lost.ID}), c.TopicOn(t, []int32{1})
	var hung *kafkatest.Writer
	kafkatest.Await(t, "an id that another broker coordinates", func() error {
		if hung = c.Writer(t, kafkatest.Name("hung")); c.Describe(t, hung.ID).Coordinator == lost.ID {
			return errors.New("not this one")
		}
		return nil
	})
	hung.Hang(blocked, 0, 1)
	group := groupApartFrom(t, c, lost, quiet)

	check := func(t *testing.T, scope string) {
		t.Helper()
		const timeout = 9 * time.Second
		r := report(t, c, "txn", "--topic", quiet, "--timeout", timeout.String())
		assert.Equal(t, 3, r.exit, r)
		assert.Less(t, r.took, timeout)
		assert.Contains(t, r.gapScopes(inspect.Unreachable), scope, r)

		r = report(t, c, "txn", "--topic", quiet, "--topic", blocked, "--timeout", timeout.String())
		assert.Equal(t, 1, r.exit, r)
		assert.Equal(t, hung.ID, r.only(t, "txn-hanging").Subject.TransactionalID)
		assert.NotEmpty(t, r.Gaps)

		requireLostPartitionIsUnknown(t, c, group, quiet)
	}
	lost.Freeze()
	check(t, "broker "+lost.Addr)
	lost.Thaw()
	lost.Stop()
	check(t, "partition "+quiet+"-1")
}
