package kafkax

import (
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

// pendingBudget bounds the read of __consumer_offsets for one transaction. Its
// first record names a group, and hardly any transaction commits for a second.
const pendingBudget = 64 << 10

// findReaders finds out whom the troubled writers block. It costs a request for
// every hundred groups, which a healthy cluster is spared.
func (s *scan) findReaders(ctx context.Context, troubled []txn.Writer) {
	if len(troubled) == 0 {
		return
	}
	topics := map[string]bool{}
	var onOffsets []txn.Writer
	for _, w := range troubled {
		topics[w.Partition.Topic] = true
		if w.Partition.Topic == offsetsTopic {
			onOffsets = append(onOffsets, w)
		}
	}
	s.snapshot.Pending = s.pendingGroups(ctx, onOffsets)
	s.snapshot.Commits = map[string]map[inspect.Partition]int64{}
	for group, offsets := range s.commitsOn(ctx, topics) {
		s.snapshot.Commits[group] = offsets
	}
}

func (s *scan) commitsOn(ctx context.Context, topics map[string]bool) map[string]commits {
	if s.standings != nil {
		return s.standings.commits
	}
	return s.layout.committedOffsets(ctx, func(topic string) bool { return topics[topic] }, &s.gaps)
}

// pendingGroups reads the keys of the offset commits that these writers have
// open. OffsetFetch could not tell their groups from those of healthy transactions.
func (s *scan) pendingGroups(ctx context.Context, writers []txn.Writer) map[txn.Writer][]string {
	groups := make([][]string, len(writers))
	var cursors []*cursor
	for i, w := range writers {
		write, open := s.first.Writes[w]
		if !open {
			continue
		}
		bounds := s.snapshot.Bounds[w.Partition]
		cursors = append(cursors, &cursor{
			Partition: w.Partition, next: max(write.StartOffset, bounds.Start), end: max(bounds.End, write.StartOffset+1), budget: pendingBudget,
			visit: func(record *kgo.Record) bool {
				var key kmsg.OffsetCommitKey
				if record.ProducerID == w.ProducerID && key.ReadFrom(record.Key) == nil && !slices.Contains(groups[i], key.Group) {
					groups[i] = append(groups[i], key.Group)
				}
				return true
			},
		})
	}
	s.layout.read(ctx, cursors, readUncommitted, &s.gaps)

	pending := make(map[txn.Writer][]string, len(writers))
	for i, w := range writers {
		pending[w] = groups[i]
	}
	return pending
}
