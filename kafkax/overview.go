package kafkax

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/partitions"
	"example.com/fkinspect/inspect/txn"
)

// An Overview is every transaction and every group of a cluster.
type Overview struct {
	Transactions *txn.Assessment
	Positions    *partitions.Snapshot
	Gaps         []inspect.Gap
}

// Overview does the work of [Cluster.Transactions] and [Cluster.Positions] on the
// whole cluster. They share one reading of the layout, the commits and the
// offsets, and one wait, before which it calls waiting.
func (c *Cluster) Overview(ctx context.Context, transactions txn.Query, groups partitions.Query, waiting func()) (*Overview, error) {
	transactions.Everything = true
	clockError := c.askClock(ctx)
	scanned, err := whileMoving(ctx, func() (*scan, *gapLog, error) {
		s := &scan{cluster: c, snapshot: txn.Snapshot{Query: transactions}, standings: &standings{members: listedGroups{}}}
		return s, &s.gaps, s.run(ctx)
	})
	if err != nil {
		return nil, err
	}
	scanned.standings.now = scanned.standings.at.Add(clockError())
	s := &survey{standings: scanned.standings, cluster: c, snapshot: partitions.Snapshot{Query: groups, Now: scanned.standings.now}}
	s.listPositions(ctx)
	s.snapshot.Blockers = worstOnEach(txn.Assess(&scanned.snapshot)) // until the watch has had its say

	waiting = sync.OnceFunc(waiting)
	var watch, recent sync.WaitGroup
	watch.Go(func() { scanned.findReaders(ctx, scanned.watch(ctx, waiting).Troubled()) })
	recent.Go(func() { s.readRecent(ctx) })
	s.readBacklogs(ctx)
	recent.Wait()
	s.resolveDoubts(ctx, waiting)
	watch.Wait()

	assessment := txn.Assess(&scanned.snapshot)
	s.snapshot.Blockers = worstOnEach(assessment)
	scanned.gaps.merge(&s.gaps)
	return &Overview{Transactions: assessment, Positions: &s.snapshot, Gaps: scanned.gaps.list()}, nil
}

// readAll reads every group, and then the bounds of these partitions. It
// returns them all, and keeps those of the groups' topics.
func (s *standings) readAll(ctx context.Context, layout *Layout, all []inspect.Partition, gaps *gapLog) map[inspect.Partition]inspect.Bounds {
	s.layout, s.at = layout, time.Now()
	s.readEveryGroup(ctx, everyTopic)
	gaps.merge(&s.gaps)
	s.topics = topicsOf(slices.Collect(maps.Values(s.commits))...)

	bounds := layout.bounds(ctx, all, gaps)
	s.bounds = map[inspect.Partition]inspect.Bounds{}
	for _, p := range layout.Partitions(s.topics) {
		if b, read := bounds[p]; read {
			s.bounds[p] = b
		}
	}
	return bounds
}
