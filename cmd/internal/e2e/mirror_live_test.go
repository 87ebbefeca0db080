package e2e

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/kafkax/kafkatest"
)

// A liveMirror is two clusters with a MirrorMaker that is running.
type liveMirror struct {
	primary, standby *kafkatest.Cluster
	alias            string
	readCommitted    bool
}

// topic creates a topic that the mirror copies.
func (l liveMirror) topic(t *testing.T, partitions int32) (all []*mirrored) {
	t.Helper()
	topic := kafkatest.Name("mirrored")
	l.primary.NamedTopic(t, topic, partitions)
	for number := range partitions {
		all = append(all, &mirrored{
			Partition: inspect.Partition{Topic: topic, Number: number}, t: t, primary: l.primary, standby: l.standby,
			target: l.alias + "." + topic, readCommitted: l.readCommitted, uncommitted: map[int64]bool{},
		})
	}
	return all
}

func (l liveMirror) report(t *testing.T, args ...string) result {
	t.Helper()
	return report(t, l.primary, append([]string{"mirror", "--target", l.standby.Addr, "--timeout", "2m"}, args...)...)
}

// reportWithoutPrimary puts a port that never answers in the primary's place.
func (l liveMirror) reportWithoutPrimary(t *testing.T, args ...string) result {
	t.Helper()
	frozen, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer frozen.Close()
	r := run(t, append([]string{"mirror", "-b", frozen.Addr().String(), "--target", l.standby.Addr, "-o", "json"}, args...)...)
	r.decode(t)
	return r
}

// await runs the command until its result meets a condition.
func (l liveMirror) await(t *testing.T, what string, met func(result) bool, args ...string) (r result) {
	t.Helper()
	kafkatest.Await(t, what, func() error {
		if r = l.report(t, args...); !met(r) {
			return errors.New(r.String())
		}
		return nil
	})
	return r
}

func copyAll(partitions []*mirrored, write func(*mirrored)) {
	for _, m := range partitions {
		write(m)
	}
	for _, m := range partitions {
		m.awaitCopy()
	}
}

// This is the test of the three containers in docker-compose.yml. Without them it costs one more JVM.
func TestStockMirror(t *testing.T) {
	if t.Parallel(); os.Getenv(kafkatest.StandbyEnv) == "" {
		skipUnlessFull(t)
	}
	l := liveMirror{alias: "primary"}
	l.primary, l.standby = kafkatest.StockMirror(t)
	orders, events := l.topic(t, 3), l.topic(t, 2)
	copyAll(slices.Concat(orders, events), steps(plain(700), aged(48*time.Hour), plain(300)))
	topic, target := orders[0].Topic, orders[0].target

	t.Run("an idle topic is ready", func(t *testing.T) {
		r := l.report(t, "--topic", topic, "--wait", "1m")
		assert.Equal(t, 0, r.exit, r)
		assert.Empty(t, r.Findings)
		assert.Equal(t, "Ready to fail over. No committed record is waiting to be copied.", r.Conclusion)
		for _, m := range orders {
			row := r.mirrorRow(t, m.Partition)
			assert.Equal(t, []any{target, int64(0), inspect.Exact, 0.0}, []any{row.TargetTopic, *row.Lag, row.Exactness, *row.LagSeconds})
		}
	})

	t.Run("a busy topic of event times is ready", func(t *testing.T) {
		kafkatest.Repeat(t, func(ctx context.Context) error {
			records := make([]*kgo.Record, 50)
			for i := range records {
				records[i] = &kgo.Record{Topic: events[0].Topic, Partition: int32(i % 2), Value: fmt.Append(nil, time.Now()), Timestamp: time.Now().Add(-3 * time.Hour)}
			}
			return l.primary.Client.ProduceSync(ctx, records...).FirstErr()
		})
		for range 4 {
			r := l.report(t, "--topic", events[0].Topic, "--observe", "50s")
			require.Equal(t, 0, r.exit, r)
			assert.Less(t, *r.Failover.LossSeconds, 60.0, r)
		}
	})

	t.Run("a topic that is left out", func(t *testing.T) {
		r := l.report(t, "--topic", l.primary.Topic(t, 1))
		assert.Equal(t, inspect.Critical, r.only(t, "mirror-missing").Severity)
		assert.Nil(t, r.Failover.Lag)
		assert.Contains(t, run(t, "mirror", "-b", l.primary.Addr, "--target", l.standby.Addr, "--topic", topic+"s").stderr, "did you mean "+topic)
		assert.Contains(t, run(t, "mirror", "-b", l.primary.Addr, "--target", l.primary.Addr).stderr, "the same cluster")
	})

	group := kafkatest.Name("billing")
	for p, offset := range []int64{250, 950, 1000} {
		l.primary.Commit(t, group, topic, int32(p), offset)
	}
	args := []string{"--topic", topic, "--group", group}
	t.Run("a group's start offsets", func(t *testing.T) {
		r := l.await(t, "MirrorMaker to translate the group", func(r result) bool { return r.exit == 0 }, args...)
		assert.Len(t, r.of("mirror-group-offsets"), 3, "they are not synced, which is only noted")
		require.Len(t, r.Failover.Restarts, 1)
		assert.Contains(t, r.Failover.Restarts[0].SQL[0], "'partition:0,offset:250;partition:1,offset:950;partition:2,offset:1000'")

		l.standby.Commit(t, group, target, 0, 260)
		l.standby.Commit(t, group, target, 1, 900)
		l.standby.Commit(t, group, target, 2, 1001)
		var summaries []string
		for _, f := range l.report(t, args...).of("mirror-group-offsets") {
			_, outcome, _ := strings.Cut(f.Summary, ",")
			summaries = append(summaries, string(f.Severity)+","+outcome)
		}
		assert.ElementsMatch(t, []string{
			"critical, and from there would skip 10 offsets that it has not read on the primary.",
			"info, and from there would replay 50 offsets.", "critical, which ends at 1000.",
		}, summaries)
	})

	t.Run("check finds what mirror finds", func(t *testing.T) {
		config := writeFile(t, "fkinspect.yaml", "mirror: {target: %q, topic: %s, group: %s}", l.standby.Addr, topic, group)
		whole, alone := report(t, l.primary, "check", "--observe", "0", "--config", config), l.report(t, args...)
		assert.Equal(t, alone.Mirror, whole.Mirror)
		assert.Equal(t, alone.StartOffsets, whole.StartOffsets)
		assert.Len(t, whole.of("mirror-group-offsets"), 3)
	})

	t.Run("the primary is frozen", func(t *testing.T) {
		r := l.reportWithoutPrimary(t, append(args, "--ignore", "mirror-group-offsets")...)
		t.Logf("reported after %s", r.took)
		assert.Equal(t, 3, r.exit, r)
		require.Len(t, r.Gaps, 1)
		assert.Equal(t, "primary", r.Gaps[0].Scope)
		for i, m := range orders {
			assert.Nil(t, r.mirrorRow(t, m.Partition).Lag)
			assertStart(t, r.StartOffsets[i], m.committed(), m.offsetsOnStandby())
		}
		assert.EqualValues(t, 250, *r.StartOffsets[0].SourceOffset, "as MirrorMaker passed it on")
	})

	t.Run("the copy is created again, and then the primary is lost", func(t *testing.T) {
		m, group := l.topic(t, 1)[0], kafkatest.Name("billing")
		copyAll([]*mirrored{m}, plain(300))
		l.primary.Commit(t, group, m.Topic, 0, 300)
		args := []string{"--topic", m.Topic, "--group", group}
		kafkatest.Await(t, "a translation past the start", func() error {
			if r := l.reportWithoutPrimary(t, args...); len(r.StartOffsets) == 0 || *r.StartOffsets[0].TargetOffset < 2 {
				return errors.New(r.String())
			}
			return nil
		})

		_, err := l.standby.Admin.DeleteTopic(t.Context(), m.target)
		require.NoError(t, err)
		l.standby.Client.PurgeTopicsFromClient(m.target)
		m.age = -time.Minute // as if it took that long
		m.plain(500)
		l.standby.AwaitLeaders(t, m.target)
		m.awaitCopy()
		assertStart(t, l.reportWithoutPrimary(t, args...).StartOffsets[0], m.committed(), m.offsetsOnStandby())
	})

	t.Run("a hang on the standby", func(t *testing.T) {
		l.standby.Writer(t, kafkatest.Name("hung")).Hang(target, 1, 1)
		f := l.report(t, "--topic", topic).only(t, "txn-hanging")
		assert.Equal(t, target, f.Subject.Topic)
		assert.True(t, strings.HasSuffix(f.NextCommand, "-b "+l.standby.Addr), f.NextCommand)
	})
}
