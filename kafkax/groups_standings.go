package kafkax

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/partitions"
	"example.com/fkinspect/internal/wait"
)

// standings is one look at groups' offsets and the logs that they point into.
type standings struct {
	layout *Layout
	// at is when the look was taken, and now is that moment by the cluster's clock.
	at, now time.Time
	// commits holds the groups that could be read, and members those of them that have members.
	commits map[string]commits
	members listedGroups
	// topics holds the topics that were named, or else those that the groups have committed on.
	topics []string
	bounds map[inspect.Partition]inspect.Bounds
	gaps   gapLog
}

// standings reads the named groups, or with everyGroup all of them, on the named
// topics or else on all of theirs. Commits come first, so that none is past the end.
func (c *Cluster) standings(ctx context.Context, groups, topics []string, everyGroup bool) (*standings, error) {
	return whileMoving(ctx, func() (*standings, *gapLog, error) {
		s := &standings{topics: topics, members: listedGroups{}}
		return s, &s.gaps, s.read(ctx, c, groups, everyGroup)
	})
}

func (s *standings) read(ctx context.Context, c *Cluster, groups []string, everyGroup bool) (err error) {
	clockError := c.askClock(ctx)
	if s.layout, err = c.Layout(ctx, append(slices.Clone(s.topics), offsetsTopic)); err != nil {
		return err
	}
	if err := c.requireTopics(ctx, s.layout, s.topics, &s.gaps); err != nil {
		return err
	}

	named := s.topics
	var hidden gapLog
	var wg sync.WaitGroup
	defer wg.Wait()
	if len(named) == 0 { // a broker leaves the commits on a hidden topic out of its answer
		wg.Go(func() { c.noteHiddenTopics(ctx, &hidden) })
	}
	keep := func(topic string) bool { return len(named) == 0 || slices.Contains(named, topic) }
	s.at = time.Now()
	if everyGroup {
		s.readEveryGroup(ctx, keep)
	} else if s.commits, err = s.layout.requireGroups(ctx, groups, keep, &s.gaps); err != nil {
		return err
	} else if len(named)+len(s.commits) == 0 && s.gaps.allDenied() {
		return lockedOut("Describe on group " + inspect.Some(groups, 5))
	}

	if len(named) == 0 {
		if err := s.readCommittedTopics(ctx, c, groups); err != nil {
			return err
		}
	}
	s.bounds = s.layout.bounds(ctx, s.layout.Partitions(s.topics), &s.gaps)
	wg.Wait()
	s.gaps.merge(&hidden)
	s.now = s.at.Add(clockError())
	return nil
}

// readCommittedTopics reads the layout of the topics that the groups have committed on.
func (s *standings) readCommittedTopics(ctx context.Context, c *Cluster, namedGroups []string) (err error) {
	s.topics = topicsOf(slices.Collect(maps.Values(s.commits))...)
	if s.layout, err = c.Layout(ctx, append(slices.Clone(s.topics), offsetsTopic)); err != nil {
		return err
	}
	// Commits outlive a deleted topic for a while.
	exists := func(name string) bool { return !s.layout.lacks(name) }
	for _, name := range s.topics {
		if err := s.layout.Topics[name].Err; err != nil && exists(name) {
			s.gaps.fail(describeTopic, "topic", name, err)
		}
	}
	for _, group := range namedGroups {
		if offsets, read := s.commits[group]; read && !slices.ContainsFunc(topicsOf(offsets), exists) {
			s.gaps.add(inspect.Unsupported, "group", group, "cannot tell where it stands: every topic that it has committed on is gone")
		}
	}
	return nil
}

// readEveryGroup lists the groups between two probes. Brokers leave out without
// a word those that are denied, and those whose coordinator has yet to take over.
func (s *standings) readEveryGroup(ctx context.Context, keep func(topic string) bool) {
	doubt := s.layout.probeGroups(ctx)
	listed := s.layout.groups(ctx, &s.gaps)
	for _, some := range listed {
		maps.Copy(s.members, some)
	}
	s.commits = s.layout.commitsOfListed(ctx, listed, keep, &s.gaps)
	if doubt == nil {
		doubt = s.layout.probeGroups(ctx)
	}

	s.layout.noteLeaderless(offsetsTopic, "groups", &s.gaps)
	if reasonFor(doubt) == inspect.Denied {
		s.gaps.fail(task{"see every group", "Describe on all groups, or --group"}, "group", "*", doubt)
	} else if doubt != nil {
		s.gaps.add(inspect.Unreachable, "group", "*", "cannot list every group: a coordinator is moving, loading or down")
		s.gaps.noteMove()
	}
}

// topicsOf lists the topics that any of these commits are on, in order.
func topicsOf(all ...commits) []string {
	topics := map[string]bool{}
	for _, offsets := range all {
		for p := range offsets {
			topics[p.Topic] = true
		}
	}
	return slices.Sorted(maps.Keys(topics))
}

// on returns the commit on a partition, or [partitions.NoCommit].
func (c commits) on(p inspect.Partition) int64 {
	if offset, ok := c[p]; ok {
		return offset
	}
	return partitions.NoCommit
}

// boundsOf returns a partition's bounds, or nil if they could not be read.
func (s *standings) boundsOf(p inspect.Partition) *inspect.Bounds {
	if bounds, ok := s.bounds[p]; ok {
		return &bounds
	}
	return nil
}

// watchEnd returns when to stop watching, which leaves time for a last look.
func (s *standings) watchEnd(ctx context.Context, patience time.Duration) time.Time {
	return s.at.Add(wait.Budget(ctx, s.at, patience, 0.75))
}
