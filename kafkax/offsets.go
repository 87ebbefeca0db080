package kafkax

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect"
)

const offsetsPerRequest = 5000

var readOffsets = task{"read offsets", "Describe on the topic"}

// An offsetQuery says which offset of a partition ListOffsets should return.
type offsetQuery struct {
	timestamp     int64
	readCommitted bool
	// each holds a timestamp for each partition, in place of the one for all.
	each map[inspect.Partition]int64
}

var (
	startOffset  = offsetQuery{timestamp: -2}
	stableOffset = offsetQuery{timestamp: -1, readCommitted: true}
	endOffset    = offsetQuery{timestamp: -1}
)

// bounds reads the bounds of the partitions. Those it cannot read are absent.
//
// The end is read before the stable offset. The other way round, every
// partition that is being written would seem to withhold something.
func (l *Layout) bounds(ctx context.Context, partitions []inspect.Partition, gaps *gapLog) map[inspect.Partition]inspect.Bounds {
	ends := l.offsets(ctx, partitions, endOffset, gaps)
	written := slices.DeleteFunc(slices.Clone(partitions), func(p inspect.Partition) bool { return ends[p] == 0 })

	var starts map[inspect.Partition]int64
	var wg sync.WaitGroup
	wg.Go(func() { starts = l.offsets(ctx, written, startOffset, gaps) })
	stables := l.offsets(ctx, written, stableOffset, gaps)
	wg.Wait()

	bounds := make(map[inspect.Partition]inspect.Bounds, len(ends))
	for p, end := range ends {
		start, hasStart := starts[p]
		stable, hasStable := stables[p]
		if end == 0 || hasStart && hasStable {
			bounds[p] = inspect.Bounds{Start: start, Stable: stable, End: max(end, stable, start)}
		}
	}
	return bounds
}

// offsets answers one query for each partition. Those it cannot read are absent.
func (l *Layout) offsets(ctx context.Context, partitions []inspect.Partition, query offsetQuery, gaps *gapLog) map[inspect.Partition]int64 {
	offsets := make(map[inspect.Partition]int64, len(partitions))
	l.eachOffset(ctx, partitions, query, gaps, func(p inspect.Partition, row *offsetRow, _ int16) { offsets[p] = row.Offset })
	return offsets
}

// highestOffsets finds the record with the highest timestamp in each partition.
func (l *Layout) highestOffsets(ctx context.Context, partitions []inspect.Partition, gaps *gapLog) map[inspect.Partition]int64 {
	// Before Kafka 3.0, the timestamp that asks for it is searched for like any other.
	// Before 3.9, the answer may be another record of its batch, but has the right time.
	const highest, firstKnowing, firstExact = -3, 7, 9
	offsets, again := map[inspect.Partition]int64{}, offsetQuery{each: map[inspect.Partition]int64{}}
	l.eachOffset(ctx, partitions, offsetQuery{timestamp: highest}, gaps, func(p inspect.Partition, row *offsetRow, version int16) {
		switch {
		case version < firstKnowing:
			gaps.failPartition(task{what: "find its latest timestamp"}, p, errUnsupported)
		case version < firstExact && row.Timestamp >= 0:
			again.each[p] = row.Timestamp
		default:
			offsets[p] = row.Offset
		}
	})
	maps.Copy(offsets, l.offsets(ctx, slices.Collect(maps.Keys(again.each)), again, gaps))
	return offsets
}

type offsetRow = kmsg.ListOffsetsResponseTopicPartition

// eachOffset calls visit with each answer that has no error, and the version of its request.
func (l *Layout) eachOffset(ctx context.Context, partitions []inspect.Partition, query offsetQuery, gaps *gapLog,
	visit func(p inspect.Partition, row *offsetRow, version int16),
) {
	answers := askLeaders(l, partitions, offsetsPerRequest, readOffsets, gaps,
		func(b *Broker, chunk []inspect.Partition) (*kmsg.ListOffsetsResponse, error) {
			return l.offsetsRequest(chunk, query).RequestWith(ctx, b)
		})
	for _, answer := range answers {
		for _, topic := range answer.Topics {
			for i := range topic.Partitions {
				row := &topic.Partitions[i]
				p := inspect.Partition{Topic: topic.Topic, Number: row.Partition}
				if err := kerr.ErrorForCode(row.ErrorCode); err != nil {
					gaps.failPartition(readOffsets, p, err)
				} else {
					visit(p, row, answer.Version)
				}
			}
		}
	}
}

func (l *Layout) offsetsRequest(partitions []inspect.Partition, query offsetQuery) *kmsg.ListOffsetsRequest {
	req := kmsg.NewPtrListOffsetsRequest()
	if query.readCommitted {
		req.IsolationLevel = 1
	}
	for name, numbers := range inspect.ByTopic(partitions) {
		leaders := l.Topics[name].Leaders
		rows := make([]kmsg.ListOffsetsRequestTopicPartition, len(numbers))
		for i, number := range numbers {
			rows[i].Default()
			rows[i].Partition, rows[i].Timestamp, rows[i].CurrentLeaderEpoch = number, query.timestamp, leaders[number].Epoch
			if query.each != nil {
				rows[i].Timestamp = query.each[inspect.Partition{Topic: name, Number: number}]
			}
		}
		req.Topics = append(req.Topics, kmsg.ListOffsetsRequestTopic{Topic: name, Partitions: rows})
	}
	return req
}
