package e2e

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/kafkax/kafkatest"
)

const (
	windowRecords   = "window.numRecordsIn"
	windowWatermark = "window.currentInputWatermark"
	windowDropped   = "window.numLateRecordsDropped"
)

func awaitCommit(t *testing.T, c *kafkatest.Cluster, group, topic string, partition int32, offset int64) {
	t.Helper()
	kafkatest.Await(t, "the job's commit", func() error {
		committed, err := c.Admin.FetchOffsets(t.Context(), group)
		if at := committed[topic][partition].At; err == nil && at != offset {
			return fmt.Errorf("it is at %d", at)
		}
		return err
	})
}

func TestPartitionsAddedUnderConnector34AreReportedUntilDiscoveryIsSet(t *testing.T) {
	t.Parallel()
	c, flink := kafkatest.Shared(t, kafkatest.Kafka3), kafkatest.SharedFlink(t, kafkatest.Flink1)
	topic := c.Topic(t, 2) // partition 1 is known to the job, and stays empty
	c.Produce(t, topic, 0, 1)
	c.Writer(t, kafkatest.Name("upstream")).Write(topic, 0, 2).Commit()
	source := kafkatest.Source{Topics: []string{topic}, Group: kafkatest.Name("job")}
	job := flink.Run(t, c, source.Job())
	awaitCommit(t, c, source.Group, topic, 0, 3)
	requireLag(t, c, source.Group, 0) // Kafka's own tool shows 1, for the marker

	c.Grow(t, topic, 3)
	c.ProduceAt(t, topic, 2, ago(4, 10*time.Minute)...)
	f := report(t, c, "partitions", "--group", source.Group, "--observe", "0").only(t, "partition-undiscovered")
	assert.Equal(t, []any{int32(2), inspect.Suspected}, []any{*f.Subject.Partition, f.Confidence})

	savepoint := job.AwaitCheckpoints(2).Stop()
	r := report(t, c, "partitions", "--group", source.Group, "--checkpoint", savepoint)
	assert.Equal(t, inspect.Confirmed, r.only(t, "partition-undiscovered").Confidence)

	source.Discovery = 200 * time.Millisecond
	restored := source.Job()
	restored.Restore = savepoint
	flink.Run(t, c, restored).AwaitCheckpoints(1)
	c.Grow(t, topic, 4) // a restart alone would have found partition 2
	c.ProduceAt(t, topic, 3, ago(4, 10*time.Minute)...)
	awaitCommit(t, c, source.Group, topic, 2, 4)
	awaitCommit(t, c, source.Group, topic, 3, 4)
	requireLag(t, c, source.Group, 0)
}

func TestPredictedWatermarkIsFlinksToTheMillisecond(t *testing.T) {
	kafkatest.EachFlink(t, func(t *testing.T, version kafkatest.FlinkVersion) {
		c, flink := kafkatest.Shared(t, kafkatest.Kafka4), kafkatest.SharedFlink(t, version)
		topic, last := c.Topic(t, 3), ago(1, time.Hour)[0]
		c.ProduceAt(t, topic, 0, ago(20, 0)...)
		c.ProduceAt(t, topic, 2, ago(20, 0)...)
		// The quiet partition's highest time is neither its last record's nor its markers'.
		w := c.Writer(t, kafkatest.Name("upstream"))
		for _, behind := range []time.Duration{9 * time.Second, 0, 1234 * time.Millisecond} {
			w.Stamp = last.Add(-behind)
			w.Write(topic, 1, 1).Commit()
		}
		w.Stamp = time.Time{}
		w.Write(topic, 1, 2).Abort()

		source := kafkatest.Source{Topics: []string{topic}, Group: kafkatest.Name("job"), Bound: 2500 * time.Millisecond}
		stalled := flink.Run(t, c, source.Job())
		idling := source
		idling.Group, idling.Idleness = kafkatest.Name("job"), time.Second
		idlingJob := idling.Job()
		idlingJob.Parallelism = 3 // up to Flink 2.1, a lone reader whose splits go idle together keeps its last watermark
		released := flink.Run(t, c, idlingJob)

		stalled.AwaitMetric(windowRecords, 43)
		c.ProduceAt(t, topic, 0, time.Now())
		awaitCommit(t, c, source.Group, topic, 0, 21)
		r := report(t, c, "watermark", "--topic", topic, "--group", source.Group, "--out-of-orderness", "2.5s", "--observe", "0")
		assert.EqualValues(t, 1, *r.only(t, "watermark-idle").Subject.Partition)
		assert.EqualValues(t, 1, r.Watermark.HeldBy.Number)
		stalled.AwaitMetric(windowWatermark, r.Watermark.Time.UnixMilli())

		released.AwaitMetric(windowRecords, 44)
		r = report(t, c, "watermark", "--topic", topic, "--out-of-orderness", "2.5s", "--idleness", "1ms", "--observe", "0")
		released.AwaitMetric(windowWatermark, r.Watermark.Time.UnixMilli())
	})
}

func TestFlinkDropsNoMoreThanTheRecommendationSays(t *testing.T) {
	kafkatest.EachFlink(t, func(t *testing.T, version kafkatest.FlinkVersion) {
		c, flink := kafkatest.Shared(t, kafkatest.Kafka4), kafkatest.SharedFlink(t, version)
		topic, random := c.Topic(t, 1), rand.New(rand.NewPCG(1, 2))
		times := kafkatest.Spread(5000, 20*time.Millisecond, time.Now())
		for i := range times {
			times[i] = times[i].Add(-time.Duration(random.ExpFloat64()*400) * time.Millisecond)
		}
		for _, i := range []int{700, 2100, 4400} {
			times[i] = times[i].Add(-time.Minute)
		}
		c.ProduceAt(t, topic, 0, times...)

		r := report(t, c, "watermark", "--topic", topic, "--sample", "all", "--out-of-orderness", "500ms")
		dropped := func(bound time.Duration) *kafkatest.RunningJob {
			job := flink.Run(t, c, kafkatest.Source{Topics: []string{topic}, Group: kafkatest.Name("job"), Bound: bound}.Job())
			job.AwaitMetric(windowRecords, 5000)
			job.AwaitMetric(windowWatermark, r.EventTime[0].MaxTimestamp.Add(-bound).UnixMilli()-1)
			return job
		}
		t.Logf("recommended %gs, %d late at most; %s", r.Recommended.OutOfOrderness, r.Recommended.Late, r.only(t, "watermark-disorder").Summary)
		assert.LessOrEqual(t, r.Recommended.Late, int64(5))
		dropped(time.Duration(r.Recommended.OutOfOrderness*float64(time.Second))).AwaitMetric(windowDropped, r.Recommended.Late)
		dropped(500*time.Millisecond).AwaitMetric(windowDropped, *r.Sample.Late)
	})
}

func TestSpareReadersAreTheOnesThatFlinkLeavesOut(t *testing.T) {
	kafkatest.EachFlink(t, func(t *testing.T, version kafkatest.FlinkVersion) {
		const parallelism = 5
		c, flink := kafkatest.Shared(t, kafkatest.Kafka4), kafkatest.SharedFlink(t, version)
		source := kafkatest.Source{Topics: []string{c.Topic(t, 2), c.Topic(t, 2)}, Group: kafkatest.Name("job")}
		for _, topic := range source.Topics {
			c.Produce(t, topic, 0, 1)
			c.Produce(t, topic, 1, 1)
		}
		spec := source.Job()
		spec.Parallelism = parallelism
		job := flink.Run(t, c, spec)
		job.AwaitMetric(windowRecords, 4)

		busy := map[string]bool{}
		kafkatest.Await(t, "a metric for each partition", func() error {
			offsets := job.Metrics(".currentOffset")
			for id := range offsets {
				subtask, _, _ := strings.Cut(id, ".")
				busy[subtask] = true
			}
			if len(offsets) < 4 {
				return fmt.Errorf("there are %v", offsets)
			}
			return nil
		})
		var spare []string
		for subtask := range parallelism {
			if !busy[strconv.Itoa(subtask)] {
				spare = append(spare, strconv.Itoa(subtask))
			}
		}

		r := report(t, c, "watermark", "--topic", source.Topics[0], "--topic", source.Topics[1], "--parallelism", strconv.Itoa(parallelism))
		require.Equal(t, []inspect.Evidence{{Name: "spare subtasks", Value: strings.Join(spare, ", ")}}, r.only(t, "watermark-spare-readers").Evidence)
		assert.Nil(t, r.Watermark.Time)
		job.AwaitMetric(windowWatermark, math.MinInt64)
	})
}
