package e2e

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/kafkax/kafkatest"
)

// The mirror runs under Connect and reads committed. The primary is this test's own, since it is killed.
func TestFailoverDrill(t *testing.T) {
	t.Parallel()
	for kafka, flink := range map[kafkatest.Version]kafkatest.FlinkVersion{kafkatest.Kafka4: kafkatest.Flink2, kafkatest.Kafka3: kafkatest.Flink1} {
		t.Run(fmt.Sprint(kafka, "-flink-", flink), func(t *testing.T) {
			if t.Parallel(); kafka == kafkatest.Kafka3 {
				skipUnlessFull(t)
			}
			l := liveMirror{
				primary: kafkatest.Start(t, kafka, kafkatest.Options{}), standby: kafkatest.SharedStandby(t, kafka),
				alias: strings.ReplaceAll(kafkatest.Name("east"), ".", ""), readCommitted: true,
			}
			input, output, other := l.topic(t, 2), l.topic(t, 2), l.topic(t, 2)
			for _, m := range input { // so that no offset is the same on both clusters
				m.plain(5000)
				m.primary.Trim(t, m.Topic, m.Number, 4900)
			}
			maker := kafkatest.StartConnectMirror(t, l.primary, l.standby, kafkatest.Flow{Alias: l.alias, Settings: []string{
				"topics=mirrored.*", "source.consumer.isolation.level=read_committed", "offset-syncs.topic.location=target",
				"sync.group.offsets.enabled=true", "sync.group.offsets.interval.seconds=1",
			}})
			copyAll(slices.Concat(input, other), plain(100))

			l.behindTransactions(t, maker, other)
			l.drill(t, maker, flink, input, output)
		})
	}
}

func (l liveMirror) behindTransactions(t *testing.T, maker *kafkatest.MirrorMaker, topic []*mirrored) {
	t.Helper()
	unmirrored := l.primary.Topic(t, 1)
	r := l.report(t)
	assert.Equal(t, 0, r.exit, r)
	assert.Equal(t, unmirrored, r.only(t, "mirror-missing").Subject.Topic)
	assert.Len(t, r.Mirror, 6)

	// A sink nine minutes into its checkpoint interval, with another subtask's commit behind it.
	m := topic[0]
	m.age = 9 * time.Minute
	open := m.open(500)
	m.plain(20)
	r = l.report(t, "--topic", m.Topic)
	assert.Equal(t, 0, r.exit, r)
	assert.EqualValues(t, 20, *r.Failover.Lag)
	assert.Equal(t, inspect.Info, r.only(t, "mirror-lag").Severity)
	assert.Equal(t, 1, l.report(t, "--topic", m.Topic, "--max-lag", "5m").exit, "a limit that the user sets holds")
	delete(m.uncommitted, open.Commit().ProducerID)
	r = l.report(t, "--topic", m.Topic, "--observe", "50s")
	assert.Equal(t, 0, r.exit, "just after the commit\n%s", r)
	m.awaitCopy()

	maker.Tell(t, "pause")
	awaitRecord(t, l.standby, l.alias+"-mirrormaker2-cluster-status", "status-task-", "MirrorSourceConnector", "PAUSED")
	m.plain(1) // a paused task may still deliver the poll that it was in
	l.await(t, "records to wait", func(r result) bool { m.plain(1); return *r.Failover.Lag > 2 }, "--topic", m.Topic, "--observe", "0")
	r = l.report(t, "--topic", m.Topic, "--observe", "300ms")
	assert.ElementsMatch(t, []string{"mirror-stalled", "mirror-lag"}, slices.Concat(r.failingByTopic()[""], r.failingByTopic()[m.Topic]), r)
	assert.Equal(t, inspect.Confirmed, r.of("mirror-lag")[0].Confidence)
	assert.InDelta(t, m.age.Seconds(), *r.Failover.LossSeconds, 120)
	assert.Equal(t, 1, l.report(t, "--topic", m.Topic, "--wait", "100ms", "--max-lag", "1h", "--ignore", "mirror-stalled").exit)
	maker.Tell(t, "resume")
	r = l.report(t, "--topic", m.Topic, "--wait", "2m", "--ignore", "mirror-stalled")
	assert.Equal(t, 0, r.exit, r)
	assert.Zero(t, m.missing())

	hung := l.primary.Writer(t, kafkatest.Name("hung")).Hang(m.Topic, 1, 1)
	topic[1].plain(7)
	r = l.report(t, "--topic", m.Topic)
	stalled := r.of("mirror-stalled")
	require.NotEmpty(t, stalled, r)
	assert.Equal(t, hung.ProducerID, *stalled[len(stalled)-1].Subject.ProducerID)
	assert.EqualValues(t, 7, *r.Failover.Lag)
}

func (l liveMirror) drill(t *testing.T, maker *kafkatest.MirrorMaker, version kafkatest.FlinkVersion, input, output []*mirrored) {
	t.Helper()
	in, out := input[0], output[0]
	job := kafkatest.Job{
		Class: "FailoverJob", Topic: out.Topic, Prefix: kafkatest.Name("job"), Interval: 500 * time.Millisecond,
		Params: map[string]any{"Input": in.Topic, "SourceUID": "source", "SinkUID": "sink"},
	}
	doomed := kafkatest.StartFlink(t, version, map[string]string{"execution.checkpointing.num-retained": "1000"})
	running := doomed.Run(t, l.primary, job)
	kafkatest.Await(t, "the job's output on the standby", func() error {
		return unprocessed(l.primary.ReadCommitted(t, in.Topic), l.standby.ReadCommitted(t, out.target))
	})
	stopFeeding := l.feed(t, in.Topic)

	maker.Tell(t, "pause")
	l.assertAhead(t, running, input[0], output[0])
	maker.Tell(t, "resume")

	// The runbook's advice: restore a checkpoint that the mirror has caught up with.
	path := running.AwaitCheckpoints(2).Status().Checkpoint
	exact := l.await(t, "the mirror to pass the checkpoint", func(r result) bool {
		return len(r.of("mirror-checkpoint-ahead")) == 0 && len(r.StartOffsets) == 2
	}, "--checkpoint", path).StartOffsets
	before := [][]*kgo.Record{input[0].committed(), input[1].committed()}
	running.AwaitCheckpoints(2)
	later := l.primary.ReadCommitted(t, in.Topic)
	kafkatest.Await(t, "input that follows the checkpoint to be copied", func() error { return unprocessed(later, l.standby.ReadCommitted(t, in.target)) })
	l.primary.Brokers[0].Kill()
	doomed.Kill()
	stopFeeding()

	printed := run(t, "mirror", "-b", l.primary.Addr, "--target", l.standby.Addr, "--checkpoint", path)
	t.Log(printed)
	require.Contains(t, []int{1, 3}, printed.exit)
	var offsets []int64
	for _, match := range regexp.MustCompile(`new TopicPartition\("`+in.target+`", \d\), (\d+)L`).FindAllStringSubmatch(printed.stdout, -1) {
		offset, _ := strconv.ParseInt(match[1], 10, 64)
		offsets = append(offsets, offset)
	}
	require.Len(t, offsets, 2)

	flink := kafkatest.SharedFlink(t, version)
	restore := func(t *testing.T, sourceUID, sinkUID string) *kafkatest.RunningJob {
		restored := job
		restored.Topic, restored.Restore = l.standby.Topic(t, 1), path
		restored.Params = map[string]any{"Input": in.target, "Offsets": offsets, "SourceUID": sourceUID, "SinkUID": sinkUID}
		restored.Config = map[string]string{"execution.state-recovery.ignore-unclaimed-state": "true"}
		return flink.Run(t, l.standby, restored)
	}

	t.Run("each new uid is needed", func(t *testing.T) {
		skipUnlessFull(t)
		oldSink := restore(t, "source-2", "sink")
		assert.Contains(t, oldSink.Await("the restore to fail", func(s kafkatest.JobStatus) bool { return s.Failure != "" }).Failure, "InvalidPidMapping")
		oldSink.Cancel()
		oldSource := restore(t, "source", "sink-2")
		kafkatest.Await(t, "the primary's offsets to be restored", func() error {
			if !strings.Contains(oldSource.Log(), fmt.Sprintf("Partition: %s, StartingOffset: %d", in.Partition, *exact[0].SourceOffset)) {
				return errors.New(oldSource.Status().Failure)
			}
			return nil
		})
	})

	restored := restore(t, "source-2", "sink-2")
	var seenBefore, replayed int64
	var after []string // what the standby has of the input that follows the checkpoint
	for i, m := range input {
		require.Equal(t, inspect.Exact, exact[i].Exactness)
		assertStart(t, exact[i], before[i], m.offsetsOnStandby())
		seenBefore, replayed = seenBefore+*exact[i].SourceOffset-4900, replayed+*exact[i].TargetOffset-offsets[i]
		for _, record := range m.copied()[*exact[i].TargetOffset:] {
			after = append(after, string(record.Value))
		}
	}
	require.NotEmpty(t, after)
	var fresh []string
	kafkatest.Await(t, "every record after the checkpoint", func() error {
		fresh = l.standby.ReadCommitted(t, restored.Topic)
		return unprocessed(after, fresh)
	})
	assert.True(t, strings.HasSuffix(fresh[0], fmt.Sprint(" ", seenBefore+1)), "the count of %d was kept: %s", seenBefore, fresh[0])
	mirroredInput := l.standby.ReadCommitted(t, in.target)
	require.NoError(t, unprocessed(mirroredInput, append(l.standby.ReadCommitted(t, out.target), fresh...)))
	t.Logf("%d mirrored records, %d of them after the checkpoint; %d replayed", len(mirroredInput), len(after), replayed)
}

// feed writes to both partitions of a topic until it is stopped. The primary may die meanwhile.
func (l liveMirror) feed(t *testing.T, topic string) (stop func()) {
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		for n, tick := 0, time.Tick(20*time.Millisecond); ctx.Err() == nil; n++ {
			l.primary.Client.Produce(ctx, &kgo.Record{Topic: topic, Partition: int32(n % 2), Value: fmt.Append(nil, "live-", n)}, nil)
			<-tick
		}
	}()
	return stop
}

// assertAhead checks what is said of a checkpoint that the paused mirror has not reached.
func (l liveMirror) assertAhead(t *testing.T, job *kafkatest.RunningJob, in, out *mirrored) {
	t.Helper()
	kafkatest.Await(t, "a checkpoint ahead of the mirror", func() error {
		r := l.report(t, "--checkpoint", job.AwaitCheckpoints(1).Status().Checkpoint, "--observe", "0")
		said := map[inspect.Partition]string{}
		for _, f := range r.of("mirror-checkpoint-ahead") {
			said[inspect.Partition{Topic: f.Subject.Topic, Number: *f.Subject.Partition}] = f.Summary
		}
		copied := in.offsetsOnStandby()
		unread := slices.DeleteFunc(in.committed(), func(record *kgo.Record) bool {
			return record.Offset >= *r.StartOffsets[0].SourceOffset || copied[identity(record)] != nil
		})
		if !strings.Contains(said[in.Partition], "has read "+inspect.Count(len(unread), "committed record")) ||
			!strings.Contains(said[out.Partition], "promised to "+out.String()) {
			return fmt.Errorf("%d records were read and not copied, but: %v", len(unread), said)
		}
		return nil
	})
}

// unprocessed returns an error if a value of the input begins no line of the output.
func unprocessed(input, output []string) error {
	done := map[string]bool{}
	for _, line := range output {
		done[strings.Fields(line)[0]] = true
	}
	if i := slices.IndexFunc(input, func(value string) bool { return !done[value] }); i >= 0 {
		return fmt.Errorf("%s is not among %d", input[i], len(output))
	}
	return nil
}
