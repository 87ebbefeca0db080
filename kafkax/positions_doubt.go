package kafkax

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/partitions"
)

// resolveDoubts gathers more evidence on the groups that may have a problem.
func (s *survey) resolveDoubts(ctx context.Context, waiting func()) {
	assessment := partitions.Assess(&s.snapshot)
	if doubtful := assessment.InDoubt(); len(doubtful) > 0 {
		var wg sync.WaitGroup
		wg.Go(func() { s.layout.readHistory(ctx, doubtful) })
		wg.Go(func() { s.readMembers(ctx, doubtful) })
		s.readPassed(ctx, assessment.Retrace(doubtful))
		wg.Wait()
		assessment = s.watch(ctx, waiting)
	}

	for _, p := range assessment.Waiting() {
		if err := s.noRetention[p.Topic]; err != nil {
			s.gaps.fail(readRetention, "topic", p.Topic, err)
		}
	}
	for _, p := range assessment.Undated() {
		s.gaps.add(inspect.Unsupported, "partition", p.String(), "cannot tell how long the backlog has waited: its timestamps are missing or in the future")
	}
}

// readMembers finds out which of the named groups have members. Without an answer, they are taken for Flink's.
func (s *survey) readMembers(ctx context.Context, groups []*partitions.Group) {
	if len(s.snapshot.Query.Groups) == 0 {
		return // they came from a listing
	}
	for _, listed := range s.layout.groups(ctx, &gapLog{}) {
		for _, g := range groups {
			g.HasMembers = g.HasMembers || listed[g.Name]
		}
	}
}

// readPassed reads the last few offsets before each commit.
func (s *survey) readPassed(ctx context.Context, positions []*partitions.Position) {
	cursors := make([]*cursor, len(positions))
	for i, p := range positions {
		to := min(p.Committed, p.Bounds.Stable)
		cursors[i] = stretch{p.Partition, max(p.Bounds.Start, to-shortStretch), to}.cursor(func(record *kgo.Record) bool {
			if dates(record, s.now) {
				p.Passed = inspect.Later(p.Passed, record.Timestamp)
			}
			return true
		})
		cursors[i].markers, cursors[i].budget = true, share(countBudget, len(positions))
	}
	s.layout.read(ctx, cursors, readCommitted, &s.gaps)
}

// watch reads the commits of the unsettled groups until they are cleared or the time is up.
func (s *survey) watch(ctx context.Context, waiting func()) *partitions.Assessment {
	assessment := partitions.Assess(&s.snapshot)
	if s.snapshot.Observe == 0 || len(assessment.Unsettled()) == 0 {
		return assessment
	}
	s.snapshot.Delays = map[inspect.Partition]time.Duration{}
	pollUntil(ctx, s.watchEnd(ctx, s.snapshot.Observe), waiting, func() bool {
		s.readLater(ctx, assessment.Unsettled())
		s.readDelays(ctx, assessment.Waiting())
		assessment = partitions.Assess(&s.snapshot)
		return len(assessment.Unsettled()) == 0
	})
	return assessment
}

func (s *survey) readLater(ctx context.Context, groups []*partitions.Group) {
	names := make([]string, len(groups))
	for i, g := range groups {
		names[i] = g.Name
	}
	answers := s.layout.askGroups(ctx, names, everyTopic)
	s.snapshot.Watched = time.Since(s.at)
	for _, g := range groups {
		answer := answers[g.Name]
		if answer.err != nil {
			s.gaps.fail(readCommits, "group", g.Name, answer.err)
		}
		for _, p := range g.Positions {
			if offset, ok := answer.commits[p.Partition]; ok && offset != p.Committed && !slices.Contains(p.Later, offset) {
				p.Later = append(p.Later, offset)
			}
		}
	}
}

// readDelays finds out how old records are when they arrive on these partitions.
func (s *survey) readDelays(ctx context.Context, waiting []inspect.Partition) {
	waiting = slices.DeleteFunc(waiting, func(p inspect.Partition) bool { _, known := s.snapshot.Delays[p]; return known })
	timeOf := func(record *kgo.Record) time.Time {
		if !hasTimestamp(record) {
			return time.Time{}
		}
		return record.Timestamp
	}
	for p, arrival := range s.arrivals(ctx, waiting, timeOf) {
		if !arrival.latest.IsZero() {
			s.snapshot.Delays[p] = max(0, s.now.Sub(arrival.latest))
		}
	}
}
