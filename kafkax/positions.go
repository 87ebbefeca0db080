package kafkax

import (
	"context"
	"maps"
	"slices"
	"sync"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/partitions"
	"example.com/fkinspect/inspect/txn"
)

// A survey reads where groups stand in their partitions.
type survey struct {
	*standings
	cluster  *Cluster
	snapshot partitions.Snapshot
	// noRetention says why a topic's retention is unknown.
	noRetention map[string]error
}

// Positions reads where the query's groups stand, and gathers what is needed to
// judge them. It calls waiting before it waits for later commits.
func (c *Cluster) Positions(ctx context.Context, query partitions.Query, waiting func()) (*partitions.Snapshot, []inspect.Gap, error) {
	first, err := c.standings(ctx, query.Groups, query.Topics, len(query.Groups) == 0)
	if err != nil {
		return nil, nil, err
	}
	s := &survey{standings: first, cluster: c, snapshot: partitions.Snapshot{Query: query, Now: first.now}}
	s.listPositions(ctx)

	var wg sync.WaitGroup
	wg.Go(func() {
		s.snapshot.Blockers = c.blockers(ctx, s.withholding(), txn.Query{MaxAge: query.MaxAge, Observe: query.Observe}, &s.gaps)
	})
	wg.Go(func() { s.readRecent(ctx) })
	s.readBacklogs(ctx)
	wg.Wait()

	s.resolveDoubts(ctx, waiting)
	return &s.snapshot, s.gaps.list(), nil
}

func (s *survey) listPositions(ctx context.Context) {
	s.rereadOverrun(ctx)
	for _, name := range slices.Sorted(maps.Keys(s.commits)) {
		topics := s.snapshot.Topics
		if len(topics) == 0 || len(s.snapshot.Query.Groups) == 0 {
			topics = topicsOf(s.commits[name])
		}
		group := &partitions.Group{Name: name, HasMembers: s.members[name]}
		for _, p := range s.layout.Partitions(topics) {
			group.Positions = append(group.Positions, &partitions.Position{Partition: p, Bounds: s.boundsOf(p), Committed: s.commits[name].on(p)})
		}
		s.snapshot.Groups = append(s.snapshot.Groups, group)
	}
}

// rereadOverrun reads again the commits that lie before their log. Kafka Streams
// deletes records as soon as it has committed them, which may be between our two reads.
func (s *survey) rereadOverrun(ctx context.Context) {
	overrun := map[string][]inspect.Partition{}
	for name, offsets := range s.commits {
		for p, offset := range offsets {
			if offset < s.bounds[p].Start {
				overrun[name] = append(overrun[name], p)
			}
		}
	}
	for name, answer := range s.layout.askGroups(ctx, slices.Collect(maps.Keys(overrun)), everyTopic) {
		for _, p := range overrun[name] {
			if offset := answer.commits[p]; offset >= s.bounds[p].Start {
				s.commits[name][p] = min(offset, s.bounds[p].End)
			}
		}
	}
}

func (s *survey) withholding() []inspect.Partition {
	var withholding []inspect.Partition
	for p, bounds := range s.bounds {
		if bounds.Withheld() > 0 {
			withholding = append(withholding, p)
		}
	}
	return withholding
}

// readBacklogs reads each position's backlog, and the retention of the topics that have one.
func (s *survey) readBacklogs(ctx context.Context) {
	var positions []*partitions.Position
	var stretches []stretch
	for _, g := range s.snapshot.Groups {
		for _, p := range g.Positions {
			if p.Bounds != nil {
				positions, stretches = append(positions, p), append(stretches, stretch{p.Partition, p.From(), p.Bounds.Stable})
			}
		}
	}
	backlogs := s.backlogs(ctx, stretches, min(s.snapshot.MaxLag, s.snapshot.DiscoveryInterval))

	topics := map[string]bool{}
	for i, p := range positions {
		if p.Backlog = backlogs[i]; p.Backlog.Found {
			topics[p.Topic] = true
		}
	}
	s.snapshot.Retention, s.noRetention = s.cluster.retention(ctx, slices.Collect(maps.Keys(topics)))
}

// readRecent counts the offsets that partitions have received of late, on the topics that could be skewed.
func (s *survey) readRecent(ctx context.Context) {
	var topics []string
	for p, bounds := range s.bounds {
		if bounds.End-bounds.Start >= partitions.MinHotOffsets && len(s.layout.Topics[p.Topic].Leaders) > 1 {
			topics = append(topics, p.Topic)
		}
	}
	since := offsetQuery{timestamp: s.now.Add(-partitions.RecentTraffic).UnixMilli()}
	s.snapshot.Recent = map[inspect.Partition]int64{}
	for p, first := range s.layout.offsets(ctx, s.layout.Partitions(topics), since, &s.gaps) {
		if first >= 0 {
			s.snapshot.Recent[p] = max(0, s.bounds[p].End-first)
		}
	}
}
