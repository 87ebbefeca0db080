package kafkax

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/inspect/watermark"
)

// Progress hears how a long read is getting on. Its calls never overlap.
type Progress interface {
	// Reading says how many of the offsets to be read have been.
	Reading(done, total int64)
	// Waiting comes before a wait for a later look.
	Waiting()
}

// A sampler reads the event time of a source's partitions.
type sampler struct {
	*standings
	snapshot watermark.Snapshot
	windows  []*window
	// longWindows counts the windows that share the budgets.
	longWindows int
	// covered counts the offsets that have been read.
	covered atomic.Int64
	// inHeader says that a record lacked the clock's field, and had a header of that name.
	inHeader atomic.Bool
}

// EventTime samples the partitions of the query's source, and gathers what is needed to judge them.
func (c *Cluster) EventTime(ctx context.Context, query watermark.Query, progress Progress) (*watermark.Snapshot, []inspect.Gap, error) {
	var groups []string
	if query.Group != "" {
		groups = []string{query.Group}
	}
	first, err := c.standings(ctx, groups, query.Topics, false)
	if err != nil {
		return nil, nil, err
	}
	s := &sampler{standings: first, snapshot: watermark.Snapshot{Query: query, Now: first.now}}
	if err := s.listSplits(ctx); err != nil {
		return nil, nil, err
	}
	s.reporting(progress, func() {
		s.readWindows(ctx, s.windows)
		s.probe(ctx)
	})
	if err := s.noteUnreadable(); err != nil {
		return nil, nil, err
	}

	blockers := c.blockers(ctx, watermark.Assess(&s.snapshot).Withholding(), txn.Query{Observe: query.Observe}, &s.gaps)
	for _, split := range s.snapshot.Splits {
		split.Blocked = blockers[split.Partition] != nil
	}
	s.watch(ctx, progress)
	return &s.snapshot, s.gaps.list(), nil
}

// listSplits finds how far each partition counts, and what lies beyond.
func (s *sampler) listSplits(ctx context.Context) error {
	group := s.snapshot.Group
	offsets, groupRead := s.commits[group]
	if groupRead && len(offsets) == 0 && len(s.bounds) > 0 {
		return fmt.Errorf("group %q has committed nothing on %s", group, inspect.Some(s.topics, 3))
	}
	var unread []stretch
	for _, p := range s.layout.Partitions(s.topics) {
		split := &watermark.Split{Partition: p, Bounds: s.boundsOf(p), Committed: offsets.on(p)}
		s.snapshot.Splits = append(s.snapshot.Splits, split)
		if group != "" && !groupRead {
			split.Bounds = nil
		}
		if split.Bounds == nil {
			continue
		}
		position := split.Bounds.ReadableEnd()
		if group != "" {
			position = min(position, max(split.Bounds.Start, split.Committed))
		}
		s.windows = append(s.windows, s.newWindow(split, position))
		unread = append(unread, stretch{p, position, split.Bounds.Stable})
	}
	backlogs := s.backlogs(ctx, unread, s.snapshot.IdleAfter)
	for i, w := range s.windows {
		w.split.Backlog = backlogs[i]
	}
	return nil
}

// reporting tells progress about the read while it runs.
func (s *sampler) reporting(progress Progress, read func()) {
	var total int64
	for _, w := range s.windows {
		total += w.to - w.from
	}
	done := make(chan struct{})
	go func() { read(); close(done) }()
	for {
		select {
		case <-done:
			return
		case <-time.After(8 * firstPause):
			progress.Reading(min(s.covered.Load(), total), total)
		}
	}
}
