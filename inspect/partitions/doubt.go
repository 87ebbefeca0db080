package partitions

import (
	"slices"

	"example.com/fkinspect/inspect"
)

// A healthy group is judged from one look. These methods tell the collector where more is worth reading.

// InDoubt returns the groups that may have a problem, which more evidence could confirm or clear.
func (a *Assessment) InDoubt() []*Group {
	return a.groupsWhere(func(r *reader, p *place) bool {
		return p.suspect() || p.wait > a.MaxLag || p.overrun() || r.abandoned && p.blocker() != nil
	})
}

// Retrace returns the positions of these groups at which it matters what was read last.
func (a *Assessment) Retrace(groups []*Group) []*Position {
	var positions []*Position
	for _, r := range a.readers {
		if !slices.Contains(groups, r.Group) {
			continue
		}
		for _, p := range r.places {
			if r.abandoned || p.Backlog.Found && !p.sure() && p.wait > 0 {
				positions = append(positions, p.Position)
			}
		}
	}
	return positions
}

// Unsettled returns the groups whose verdicts a later commit could change.
func (a *Assessment) Unsettled() []*Group {
	return a.groupsWhere(func(r *reader, p *place) bool {
		return p.suspect() && !p.missingFromCheckpoint() && !r.cadence.silentFor(abandonedAfter, a.Now)
	})
}

// Waiting returns the partitions on which some group's backlog has waited too long.
func (a *Assessment) Waiting() []inspect.Partition { return a.partitionsWhere((*place).suspect) }

// Undated returns the partitions with a backlog whose timestamps are missing or in the future.
func (a *Assessment) Undated() []inspect.Partition {
	return a.partitionsWhere(func(p *place) bool { return p.Backlog.Found && p.Backlog.Records > 1 && p.since.IsZero() })
}

func (a *Assessment) partitionsWhere(matches func(*place) bool) []inspect.Partition {
	var found []inspect.Partition
	for _, r := range a.readers {
		for _, p := range r.longestWaiting(matches) {
			found = append(found, p.Partition)
		}
	}
	slices.SortFunc(found, inspect.Partition.Compare)
	return slices.Compact(found)
}

func (p *place) suspect() bool { return p.undiscovered() || p.behind() || p.nearRetention() }

func (a *Assessment) groupsWhere(matches func(*reader, *place) bool) []*Group {
	var groups []*Group
	for _, r := range a.readers {
		if slices.ContainsFunc(r.places, func(p *place) bool { return matches(r, p) }) {
			groups = append(groups, r.Group)
		}
	}
	return groups
}
