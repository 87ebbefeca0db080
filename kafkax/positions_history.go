package kafkax

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/partitions"
)

// A commit is a record of about a hundred bytes. These bound how many are read
// from one partition of __consumer_offsets, and from all of them together.
const historyEach, historyInAll = 200_000, 1_000_000

// readHistory reads the groups' last commits from the end of __consumer_offsets.
// No request gives the time of a commit, which shows a job's checkpoint interval.
// Few users may read that topic, and a finding says when it had to do without.
func (l *Layout) readHistory(ctx context.Context, groups []*partitions.Group) {
	count := len(l.Topics[offsetsTopic].Leaders)
	if count == 0 {
		return
	}
	homes := map[inspect.Partition]historyReader{}
	for _, g := range groups {
		home := inspect.Partition{Topic: offsetsTopic, Number: int32(coordinatorPartition(g.Name, count))}
		if homes[home] == nil {
			homes[home] = historyReader{}
		}
		homes[home][g.Name] = g
	}

	var optional gapLog
	var cursors []*cursor
	depth := int64(min(historyEach, historyInAll/max(1, len(homes))))
	for p, bounds := range l.bounds(ctx, slices.Collect(maps.Keys(homes)), &optional) {
		cursors = append(cursors, stretch{p, max(bounds.Start, bounds.End-depth), bounds.End}.cursor(homes[p].visit))
	}
	l.read(ctx, cursors, readUncommitted, &optional)

	for _, c := range cursors {
		if c.next < c.end {
			homes[c.Partition].forget() // without its end, a history would make a live group seem stopped
		}
	}
}

// A historyReader fills in the history of the groups on one partition of __consumer_offsets.
type historyReader map[string]*partitions.Group

func (h historyReader) visit(record *kgo.Record) bool {
	const lastCommitVersion = 1 // later keys are of other kinds of record
	var key kmsg.OffsetCommitKey
	var value kmsg.OffsetCommitValue
	if key.UnsafeReadFrom(record.Key) != nil || key.Version > lastCommitVersion || h[key.Group] == nil || value.UnsafeReadFrom(record.Value) != nil {
		return true
	}
	positions := h[key.Group].Positions
	i, found := slices.BinarySearchFunc(positions, inspect.Partition{Topic: key.Topic, Number: key.Partition},
		func(p *partitions.Position, target inspect.Partition) int { return p.Compare(target) })
	if found {
		p := positions[i]
		p.History = append(p.History, partitions.Commit{At: time.UnixMilli(value.CommitTimestamp), Offset: value.Offset})
		p.History = slices.Delete(p.History, 0, max(0, len(p.History)-partitions.HistoryDepth))
	}
	return true
}

func (h historyReader) forget() {
	for _, g := range h {
		for _, p := range g.Positions {
			p.History = nil
		}
	}
}
