package txn

import (
	"fmt"
	"slices"
)

// laterCommits is how many commits another subtask must be ahead by. One or two
// may be no more than a lost notification of a completed checkpoint.
const laterCommits = 3

// leftBehind returns the evidence that the sink's writer has moved on from an
// Ongoing transaction and will never commit it, or "" if there is none.
func (s *Sink) leftBehind(name Name, open Entry) string {
	if s.Pooling || s.reusesIDs() {
		// Slots say nothing of order, and other producers name their pools the same way.
		return ""
	}
	committedLater := func(other slot) bool {
		return other.last.State == CompleteCommit && other.last.Start.After(open.Start)
	}

	own := s.subtasks[name.Subtask]
	if s.Collision != "" || own.interleaved() {
		return "" // two writers do not commit in one order
	}
	// One writer commits its transactions in order.
	if later := own.above(name.N).where(committedLater); len(later) > 0 {
		return later[0].last.ID + " began later and is already committed"
	}

	// A restart at lower parallelism leaves the highest subtasks behind. The
	// first is always there to compare with.
	ahead := s.subtasks[0].above(name.N + 1).where(committedLater)
	frozen := !slices.ContainsFunc(own, func(other slot) bool { return other.moved() }) && len(own.above(name.N+1).used()) == 0
	if len(ahead) >= laterCommits && frozen {
		return fmt.Sprintf("its subtask stands still, while subtask 0 has committed up to %s", ahead[len(ahead)-1].last.ID)
	}
	return ""
}

// interleaved reports whether a higher id began between two neighbouring ones.
func (l lane) interleaved() bool {
	used := l.used()
	for i := 1; i < len(used); i++ {
		a, b := used[i-1].last.Start, used[i].last.Start
		if slices.ContainsFunc(used[i+1:], func(c slot) bool { return c.last.Start.After(a) && c.last.Start.Before(b) }) {
			return true
		}
	}
	return false
}
