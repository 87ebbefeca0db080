package kafkax

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/mirror"
)

const fakeSyncs = "mm2-offset-syncs.A.internal"

// fakeCluster holds these records, and topics with as many partitions as they need.
func fakeCluster(t *testing.T, records []*kgo.Record) *Cluster {
	t.Helper()
	fake, err := kfake.NewCluster(kfake.NumBrokers(2))
	require.NoError(t, err)
	t.Cleanup(fake.Close)
	partitions := map[string]int32{}
	for _, r := range records {
		partitions[r.Topic] = max(partitions[r.Topic], r.Partition+1)
	}
	for topic, count := range partitions {
		require.NoError(t, fake.CreateTopic(topic, count, nil))
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(fake.ListenAddrs()...), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerBatchMaxBytes(16<<10), kgo.ProducerBatchCompression(kgo.NoCompression()))
	require.NoError(t, err)
	defer client.Close()
	require.NoError(t, client.ProduceSync(t.Context(), records...).FirstErr())

	cluster, err := Connect(t.Context(), Config{Seeds: fake.ListenAddrs(), Patience: time.Minute})
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	return cluster
}

func fakeSide(t *testing.T, records []*kgo.Record) *side {
	t.Helper()
	cluster := fakeCluster(t, records)
	layout, err := cluster.Layout(t.Context(), nil)
	require.NoError(t, err)
	return &side{cluster: cluster, Layout: layout}
}

func syncRecord(partition int32, source, target int) *kgo.Record {
	return &kgo.Record{
		Topic: fakeSyncs, Key: binary.BigEndian.AppendUint32([]byte("\x00\x01t"), uint32(partition)),
		Value: binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(source)), uint64(target)),
	}
}

// crashingMirror copies some of a log in several runs, each from where the last had
// flushed. It returns what it writes, and the source offset of each target offset.
func crashingMirror(random *rand.Rand, log []*kgo.Record) (written []*kgo.Record, copied []int) {
	for flushed, runs := 0, 1+random.IntN(4); runs > 0; runs-- {
		end := flushed + 1 + random.IntN(len(log)-flushed)
		for i := flushed; i < end; i++ {
			if (i-flushed)%10 == 0 && random.IntN(3) == 0 {
				written = append(written, syncRecord(log[i].Partition, i, len(copied)))
			}
			record := *log[i]
			record.Topic = "A.t"
			written, copied = append(written, &record), append(copied, i)
		}
		flushed += random.IntN(end - flushed)
	}
	return written, copied
}

// A real MirrorMaker can be crashed only a few times in a test. This one crashes
// at will, and loses most of its syncs, as bursts and compaction do.
func TestNoCrashMakesAStartOffsetSkipOrALagUnderstate(t *testing.T) {
	const partitions, length, offsetsEach = 150, 200, 6
	random := rand.New(rand.NewPCG(1, 2))
	var originals, copies []*kgo.Record
	var copied [][]int
	query := mirror.Query{Checkpoint: &checkpoint.Checkpoint{}}
	for p := range int32(partitions) {
		log, disorder := make([]*kgo.Record, length), 1+random.IntN(2)*random.IntN(300)
		for i := range log {
			log[i] = &kgo.Record{Topic: "t", Partition: p, Value: fmt.Append(nil, i), Timestamp: time.UnixMilli(int64(1000 + i/5 + random.IntN(disorder)))}
		}
		written, offsets := crashingMirror(random, log)
		originals, copies, copied = append(originals, log...), append(copies, written...), append(copied, offsets)
		for i := range offsetsEach {
			query.Checkpoint.Offsets = append(query.Checkpoint.Offsets,
				checkpoint.Offset{Partition: inspect.Partition{Topic: "t", Number: p}, Next: new(random.Int64N(length + 1)), Operator: fmt.Sprint(i)})
		}
	}

	standby := fakeCluster(t, copies)
	for _, primary := range []*Cluster{fakeCluster(t, originals), nil} {
		snapshot, gaps, err := standby.Mirror(t.Context(), primary, query, nil)
		require.NoError(t, err)
		require.Empty(t, gaps)
		require.Len(t, snapshot.StartOffsets(), partitions*offsetsEach)
		useful := 0
		for _, row := range snapshot.StartOffsets() {
			log, offset, skipped := copied[row.Number], int(*row.SourceOffset), false
			for needed, last := offset, slices.Max(log); needed <= last; needed++ {
				skipped = skipped || !slices.Contains(log[*row.TargetOffset:], needed)
			}
			require.False(t, skipped, "%s: %d became %d", row.Partition, offset, *row.TargetOffset)
			if row.Exactness == inspect.Exact && offset <= slices.Max(log) {
				assert.EqualValues(t, slices.Index(log, offset), *row.TargetOffset)
			}
			useful += int(min(1, *row.TargetOffset))
		}
		assert.Greater(t, useful, partitions*offsetsEach/2, "starting everything at 0 skips nothing either")

		for _, row := range snapshot.Rows() {
			truth := int64(length - 1 - slices.Max(copied[row.Number]))
			switch {
			case primary == nil:
				assert.Nil(t, row.Lag)
			case row.Exactness == inspect.Exact:
				assert.Equal(t, truth, *row.Lag, row.Partition)
			default:
				assert.Greater(t, *row.Lag, truth, "%s is not being copied again, and should be exact", row.Partition)
			}
		}
	}
}

func TestSourcesOfOneNameStartAtTheEarlierOffset(t *testing.T) {
	for _, order := range [][]int64{{3, 7}, {7, 3}} {
		m := comparison{standby: &side{}}
		m.Checkpoint = &checkpoint.Checkpoint{}
		for _, next := range order {
			m.Checkpoint.Offsets = append(m.Checkpoint.Offsets, checkpoint.Offset{Partition: inspect.Partition{Topic: "t"}, Next: &next, Operator: "Kafka"})
		}
		m.listPositions()
		require.Len(t, m.Positions, 1)
		assert.EqualValues(t, 3, *m.Positions[0].Offset)
	}
}

func TestAGroupThatThePrimaryCannotShowStartsWhereMirrorMakerSawIt(t *testing.T) {
	topic := &mirror.Topic{Pair: mirror.Pair{Source: "t", Target: "A.t"}}
	bounds := &inspect.Bounds{Stable: 10, End: 10}
	c := &mirror.Copy{Partition: inspect.Partition{Topic: "t"}, Of: topic, Sample: mirror.Sample{Source: bounds, Target: bounds, Backlog: &mirror.Backlog{}}}
	topic.Copies = []*mirror.Copy{c}
	var copies []*kgo.Record
	for range bounds.End {
		copies = append(copies, &kgo.Record{Topic: "A.t"})
	}
	m := comparison{primary: &side{}, standby: fakeSide(t, copies)}
	m.Groups, m.Mirrored = []string{"billing"}, []*mirror.Topic{topic}
	m.Ledger.Translations = map[inspect.Partition][]mirror.Translation{c.TargetPartition(): {{Group: "billing", Sync: mirror.Sync{Source: 7, Target: 6}, At: time.Now()}}}

	m.listPositions()
	m.translate(t.Context())
	require.Len(t, m.Positions, 1)
	assert.EqualValues(t, 6, *m.Positions[0].Start)
	assert.Equal(t, inspect.AtMost, m.Positions[0].Exactness)
}

func TestATranslationIntoAnEarlierCopyIsNotFollowed(t *testing.T) {
	translated := time.Now().Add(-time.Hour)
	for written, want := range map[time.Duration]int64{-time.Minute: 50, time.Minute: 0} {
		records := []*kgo.Record{{
			Topic: "A.checkpoints.internal", Timestamp: translated, Key: []byte("\x00\x01g\x00\x03A.t\x00\x00\x00\x00"),
			Value: append(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64([]byte{0, 0}, 70), 50), 0, 0),
		}}
		for i := range 100 {
			records = append(records, &kgo.Record{Topic: "A.t", Value: fmt.Append(nil, i), Timestamp: translated.Add(written)})
		}
		snapshot, _, err := fakeCluster(t, records).Mirror(t.Context(), nil, mirror.Query{Groups: []string{"g"}}, nil)
		require.NoError(t, err)
		require.Len(t, snapshot.Positions, 1)
		assert.Equal(t, want, *snapshot.Positions[0].Start, "for records written %s after the translation", written)
	}
}

func TestOnlyTheEndOfALongLedgerIsRead(t *testing.T) {
	const written = 20_000
	var records []*kgo.Record
	for i := range written {
		records = append(records, syncRecord(0, i, i))
	}
	s := fakeSide(t, records)

	for budget, whole := range map[int64]bool{100 << 10: false, ledgerBudget: true} {
		entries, complete := s.recent(t.Context(), fakeSyncs, "", budget, &s.gaps)
		assert.Equal(t, whole, complete)
		assert.Equal(t, whole, len(entries) == written)
		require.Greater(t, len(entries), 500)
		for i, e := range entries {
			require.Equal(t, records[written-len(entries)+i].Value, e.value, "they are the newest, in order")
		}
	}
}
