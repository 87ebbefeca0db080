package txn

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/job"
)

// A Sink is what the ids under one prefix show of the Flink sink that writes them.
type Sink struct {
	Prefix string
	// Pooling reports POOLING naming, which alone has an id with n = 0.
	Pooling bool
	// Interval is the achieved checkpoint interval, or zero if the ids do not show it.
	Interval time.Duration
	// LastStart is when its newest transaction began.
	LastStart time.Time
	// Moved reports a new id, epoch or record between samples.
	Moved bool
	// Job is what Flink says of the job behind it, or nil.
	Job *job.Job

	// Open holds its open transactions that the query covers, oldest first.
	Open []*Transaction
	// Life is judged only for a prefix whose ids were listed.
	Life Life
	// Collision is how sure it is that two writers share the prefix, or "".
	Collision inspect.Confidence

	subtasks      map[int32]lane
	committed     map[int32]lane
	newest        slot // the id that began at LastStart
	newestLane    lane
	roughInterval bool
	pool          bool           // its ids may be reused in any order, by POOLING or by another kind of producer
	interleaved   map[int32]bool // by subtask
	watched       time.Duration
	collisionSign string
	unsettled     bool // a later sample could change its life or its collision
}

// A lane holds the ids of one subtask that exist, in order of n.
type lane []slot

type slot struct {
	n int64
	*history
}

// sinks sorts the ids that have Flink's shape by prefix and subtask.
func sinks(ids map[string]*history) map[string]*Sink {
	all := map[string]*Sink{}
	for id, h := range ids {
		name, ok := ParseName(id)
		if !ok || h.last.State == Absent {
			continue
		}
		s := all[name.Prefix]
		if s == nil {
			s = &Sink{Prefix: name.Prefix, subtasks: map[int32]lane{}}
			all[name.Prefix] = s
		}
		s.subtasks[name.Subtask] = append(s.subtasks[name.Subtask], slot{name.N, h})
		s.Pooling = s.Pooling || name.N == 0
		s.Moved = s.Moved || h.moved()
		s.watched = max(s.watched, h.watched)
	}
	for _, s := range all {
		s.survey()
	}
	return all
}

// survey works out, once, what many verdicts need of the lanes.
func (s *Sink) survey() {
	s.committed, s.interleaved, s.newest = map[int32]lane{}, map[int32]bool{}, slot{history: &history{}}
	for subtask, l := range s.subtasks {
		slices.SortFunc(l, func(a, b slot) int { return cmp.Compare(a.n, b.n) })
		s.committed[subtask] = l.where(func(id slot) bool { return id.last.State == CompleteCommit })
		s.interleaved[subtask] = l.interleaved()
		for _, id := range l {
			if id.last.Start.After(s.LastStart) {
				s.LastStart, s.newest, s.newestLane = id.last.Start, id, l
			}
		}
	}
	s.pool = s.looksLikeAPool()
	s.Interval, s.roughInterval = s.estimateInterval()
}

// lanes returns the subtasks' lanes, lowest subtask first.
func (s *Sink) lanes() []lane {
	lanes := make([]lane, 0, len(s.subtasks))
	for _, subtask := range slices.Sorted(maps.Keys(s.subtasks)) {
		lanes = append(lanes, s.subtasks[subtask])
	}
	return lanes
}

func (s *Sink) any(matches func(slot) bool) bool {
	for _, l := range s.subtasks {
		if slices.ContainsFunc(l, matches) {
			return true
		}
	}
	return false
}

// topics returns the topics that its transactions were seen on.
func (s *Sink) topics() []string {
	topics := map[string]bool{}
	for _, l := range s.subtasks {
		for _, id := range l {
			for _, entry := range id.seen {
				for _, p := range entry.Partitions {
					topics[p.Topic] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(topics))
}

// used returns the ids whose start time says when a live writer reached them.
func (l lane) used() lane {
	return l.where(func(s slot) bool { return s.last.State.Used() })
}

func (l lane) where(keep func(slot) bool) lane {
	var kept lane
	for _, s := range l {
		if keep(s) {
			kept = append(kept, s)
		}
	}
	return kept
}

// above returns the ids with a higher n.
func (l lane) above(n int64) lane {
	i, found := slices.BinarySearchFunc(l, n, func(s slot, n int64) int { return cmp.Compare(s.n, n) })
	if found {
		i++
	}
	return l[i:]
}
