package partitions

import (
	"slices"

	"example.com/fkinspect/inspect"
)

// A healthy group is judged from one look. These methods tell the collector where more is worth reading.

// InDoubt returns the groups that may have a problem, which more evidence could confirm or clear.
func (s *Snapshot) InDoubt() []*Group {
	return s.groupsWhere(func(_ *reader, p *place) bool {
		return p.suspect() || p.wait > s.MaxLag || p.overrun() || p.blocker() != nil
	})
}

// Unsettled returns the groups whose verdicts a later commit could change.
func (s *Snapshot) Unsettled() []*Group {
	return s.groupsWhere(func(r *reader, p *place) bool {
		return p.suspect() && !p.missingFromCheckpoint() && !r.cadence.silentFor(abandonedAfter, s.Now)
	})
}

// Waiting returns the partitions on which some group's backlog has waited too long.
func (s *Snapshot) Waiting() []inspect.Partition {
	var waiting []inspect.Partition
	for _, r := range s.readers() {
		for _, p := range r.places {
			if p.suspect() {
				waiting = append(waiting, p.Partition)
			}
		}
	}
	slices.SortFunc(waiting, inspect.Partition.Compare)
	return slices.Compact(waiting)
}

func (p *place) suspect() bool { return p.undiscovered() || p.behind() || p.nearRetention() }

func (s *Snapshot) groupsWhere(matches func(*reader, *place) bool) []*Group {
	var groups []*Group
	for _, r := range s.readers() {
		if slices.ContainsFunc(r.places, func(p *place) bool { return matches(r, p) }) {
			groups = append(groups, r.Group)
		}
	}
	return groups
}

// Lopsided returns the topics that look skewed by the size of their logs.
func (s *Snapshot) Lopsided() []string {
	var topics []string
	for _, r := range s.readers() {
		for topic, skew := range r.skews {
			if skew.hot != nil {
				topics = append(topics, topic)
			}
		}
	}
	return topics
}
