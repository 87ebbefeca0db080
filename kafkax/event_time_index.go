package kafkax

import (
	"context"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/watermark"
)

// probe uses the brokers' time index to find what the windows miss: a record far
// in the future, and one before the window that is later than the window's. The
// index covers markers and aborted records too, so each hit is read to be sure.
func (s *sampler) probe(ctx context.Context) {
	if !s.snapshot.Clock.IsKafka() {
		return
	}
	windows := slices.DeleteFunc(slices.Clone(s.windows), func(w *window) bool {
		bounds := w.split.Bounds
		return bounds == nil || w.from == bounds.Start && w.split.Backlog.Records == 0
	})
	partitions := make([]inspect.Partition, len(windows))
	for i, w := range windows {
		partitions[i] = w.Partition
	}
	var highest map[inspect.Partition]int64
	var wg sync.WaitGroup
	wg.Go(func() { highest = s.layout.highestOffsets(ctx, partitions, &s.gaps) })
	horizon := s.snapshot.Horizon(watermark.CreateTime)
	futures := s.layout.offsets(ctx, partitions, offsetQuery{timestamp: horizon.UnixMilli() + 1}, &s.gaps)
	wg.Wait()

	var cursors, searches []*cursor
	for _, w := range windows {
		if offset, ok := highest[w.Partition]; ok && offset >= w.split.Bounds.Start && offset < w.from {
			cursors = append(cursors, stretch{w.Partition, offset, offset + 1}.cursor(func(record *kgo.Record) bool {
				w.earlier = append(w.earlier, s.stamp(record))
				return true
			}))
		}
		if offset, ok := futures[w.Partition]; ok && offset >= 0 {
			searches = append(searches, s.searchFuture(w, offset))
		}
	}
	for _, c := range searches {
		c.budget = share(countBudget, len(searches))
	}
	s.layout.read(ctx, append(cursors, searches...), readCommitted, &s.gaps)
	for _, c := range searches {
		if c.next < c.end && !c.stopped && !c.failed {
			s.gaps.add(inspect.Limit, "partition", c.String(), "cannot rule out a far-future record: one was aborted, and the search for another ran out of bytes")
		}
	}
	s.readWindows(ctx, slices.DeleteFunc(windows, func(w *window) bool { return len(w.earlier) == 0 }))
}

// searchFuture returns a cursor that finds the first readable far-future record from an offset on.
func (s *sampler) searchFuture(w *window, from int64) *cursor {
	return stretch{w.Partition, max(from, w.split.Bounds.Start), w.split.Bounds.Stable}.cursor(func(record *kgo.Record) bool {
		stamp := s.stamp(record)
		switch {
		case !stamp.Time.After(s.snapshot.Horizon(stamp.Form)):
			return true
		case stamp.Offset < w.from:
			w.earlier = append(w.earlier, stamp)
		case stamp.Offset >= w.to:
			w.split.Unread = &stamp
		}
		return false
	})
}
