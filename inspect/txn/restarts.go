package txn

import (
	"maps"
	"slices"
	"time"
)

const (
	// loopRestarts is how many restarts without a commit make a loop.
	loopRestarts = 3
	// loopSilence is longer than Flink's default back-off between restarts ever gets.
	loopSilence = 2 * time.Minute
)

// looping reports whether the job restarts again and again without committing.
// Rising epochs alone prove nothing: a healthy POOLING job raises one at every checkpoint.
func (s *Sink) looping(now time.Time) bool {
	if s.committedWhileWatched() {
		return false
	}
	recent := s.Moved || !s.LastStart.IsZero() && now.Sub(s.LastStart) < loopSilence
	return s.restartsSeen() >= loopRestarts || s.restartsRecorded() >= loopRestarts && recent
}

// restarting reports whether the ids hint at a loop that more samples could show.
func (s *Sink) restarting() bool {
	return !s.committedWhileWatched() && (s.restartsSeen() > 0 || s.restartsRecorded() > 0 || s.epochsSinceCommit() >= 2*loopRestarts)
}

func (s *Sink) committedWhileWatched() bool {
	return s.any(func(id slot) bool {
		return slices.ContainsFunc(id.seen[1:], func(e Entry) bool { return e.State.Committed() })
	})
}

// restartsSeen counts the restarts between samples. Each takes the job back to the same id.
func (s *Sink) restartsSeen() int {
	most := 0
	for _, id := range s.lanes()[0] {
		restarts := id.transactions() - 1
		if !s.Pooling {
			// A restart raises the epoch at least twice, and a sample may fall in between.
			restarts = max(restarts, min(len(id.seen)-1, int(id.last.Epoch-id.seen[0].Epoch)/2))
		}
		most = max(most, restarts)
	}
	return most
}

// restartsRecorded counts the restarts since the last commit that one listing
// shows. Each start probes the ids after its checkpoint until it finds a new
// one, so k restarts leave a staircase of Empty ids with epochs k-1, ..., 1, 0.
// The ids that a stop left add steps of their own.
func (s *Sink) restartsRecorded() int {
	// A job that has recovered commits its way up the staircase, on epochs as high as its steps.
	if s.epochsSinceCommit() < 2 {
		return 0
	}
	steps := 0
	for _, id := range slices.Backward(s.lanes()[0]) {
		if id.last.State != Empty || int(id.last.Epoch) != steps {
			break
		}
		steps++
	}
	return max(0, steps-leftByStop)
}

// epochsSinceCommit returns how far the id after the last commit is ahead of it.
// Each restart adds two or more, even one caught halfway up the staircase.
func (s *Sink) epochsSinceCommit() int16 {
	subtask := slices.Min(slices.Collect(maps.Keys(s.subtasks)))
	uncommitted, before := s.subtasks[subtask], int16(0)
	if committed := s.committed[subtask]; len(committed) > 0 {
		last := committed[len(committed)-1]
		uncommitted, before = uncommitted.above(last.n), last.last.Epoch
	}
	if s.Pooling || len(uncommitted) == 0 {
		return 0
	}
	return uncommitted[0].last.Epoch - before
}
