package txn

import (
	"slices"
	"time"

	"example.com/fkinspect/inspect"
)

// judgeCollision looks for a second writer under the sink's prefix.
func (a *Assessment) judgeCollision(s *Sink) {
	// Other producers name their pools as POOLING does, and write them all at
	// once. Only a user who names the prefix vouches that it is Flink's.
	named := slices.Contains(a.Prefixes, s.Prefix)
	if !named && (s.pool || !s.any(func(id slot) bool { return slices.ContainsFunc(id.seen, a.Covers) })) {
		return
	}
	hinted := false
	for _, l := range s.lanes() {
		found := s.signsIn(l, a.Samples, a.grown)
		hinted = hinted || len(found) > 0
		if confidence, words := found.verdict(); confidence != "" && s.Collision != inspect.Confirmed {
			s.Collision, s.collisionSign = confidence, words
		}
	}
	if !named && s.Collision != "" && s.watched < minWatch {
		s.Collision = inspect.Suspected // a pool shows itself only over time
	}
	recent := !s.LastStart.IsZero() && a.since(s.LastStart) < max(quietIntervals*s.Interval, loopSilence)
	s.unsettled = s.Collision != inspect.Confirmed && (s.Collision != "" || recent && (hinted || s.disturbed(named)))
}

// poolingWatch is the least time that a POOLING sink is watched, as no single listing shows its collision.
const poolingWatch = 5 * time.Second

// disturbed reports whether the sink is worth watching for a second writer,
// which shows in most listings but not in all. A healthy job works on ids that
// nobody has touched before.
func (s *Sink) disturbed(named bool) bool {
	if s.Pooling {
		return s.watched < max(quietIntervals*s.Interval, poolingWatch)
	}
	if slices.ContainsFunc(s.lanes(), lane.followed) || s.newestLane.above(s.newest.n-2).level() {
		return true
	}
	ahead := s.newestLane.above(s.newest.n)
	// Under transaction version 2, a commit raises the epoch too.
	touched := s.newest.last.Epoch > 1 || s.newest.last.Epoch > 0 && s.newest.last.State == Ongoing
	if touched && (named && s.newest.last.Epoch > 1 && len(ahead) > 0 || len(ahead) > 1 && ahead[len(ahead)-2].last.Epoch == 0) {
		return true
	}
	// A restart leaves a staircase of probed ids above its own; see restartsRecorded.
	restarts := ahead.where(func(id slot) bool { return id.last.Epoch > 0 })
	if len(restarts) > 0 && s.newest.last.Epoch > 2 {
		return true
	}
	return named && slices.ContainsFunc(s.lanes(), func(l lane) bool {
		return len(l.where(func(id slot) bool { return id.last.State == Ongoing })) > 1
	})
}

// followed reports whether the id just below an open one was seen initialised
// more often, and not committed. A second writer one step behind leaves that
// between taking an id and writing to it. So may a restart that finds no input.
func (l lane) followed() bool {
	for i := 1; i < len(l); i++ {
		open := slices.IndexFunc(l[i].seen, func(e Entry) bool { return e.State == Ongoing })
		if open >= 0 && l[i-1].n+1 == l[i].n &&
			slices.ContainsFunc(l[i-1].seen, func(e Entry) bool { return e.State == Empty && e.Epoch > l[i].seen[open].Epoch }) {
			return true
		}
	}
	return false
}

// level reports whether an id that is not yet committed has been initialised again,
// as often as the commit before it. A restart leaves epochs that fall, and two writers in step do not.
func (l lane) level() bool {
	for i := 1; i < len(l); i++ {
		before, e := l[i-1].last, l[i].last
		if before.State == CompleteCommit && (e.State == Empty || e.State == Ongoing) && e.Epoch > 0 && e.Epoch == before.Epoch {
			return true
		}
	}
	return false
}
