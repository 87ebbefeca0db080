package txn

import (
	"fmt"
	"slices"
	"time"
)

// laterCommits is how many commits another subtask must be ahead by. One or two
// may be no more than a lost notification of a completed checkpoint.
const laterCommits = 3

// leftBehind returns the evidence that the sink's writer has moved on from an
// Ongoing transaction and will never commit it, or "" if there is none.
func (s *Sink) leftBehind(name Name, open Entry) string {
	if s.pool {
		return "" // slots say nothing of order
	}
	if s.Collision != "" || s.interleaved[name.Subtask] {
		return "" // two writers do not commit in one order
	}
	beganLater := func(other slot) bool { return other.last.Start.After(open.Start) }

	// One writer commits its transactions in order.
	if later := s.committed[name.Subtask].above(name.N).where(beganLater); len(later) > 0 {
		return later[0].last.ID + " began later and is already committed"
	}

	// A restart at lower parallelism leaves the highest subtasks behind. The
	// first is always there to compare with.
	own, ahead := s.subtasks[name.Subtask], s.committed[0].above(name.N+1).where(beganLater)
	if len(ahead) >= laterCommits && !slices.ContainsFunc(own, slot.moved) && len(own.above(name.N+1).used()) == 0 {
		return fmt.Sprintf("its subtask stands still, while subtask 0 has committed up to %s", ahead[len(ahead)-1].last.ID)
	}
	return ""
}

// interleaved reports whether a higher id began between two neighbouring ones.
func (l lane) interleaved() bool {
	used := l.used()
	var higher []time.Time // the starts above i, newest first, so that a lane in order only appends
	for i := len(used) - 2; i > 0; i-- {
		at, _ := slices.BinarySearchFunc(higher, used[i+1].last.Start, newestFirst)
		higher = slices.Insert(higher, at, used[i+1].last.Start)
		a, b := used[i-1].last.Start, used[i].last.Start
		if c, _ := slices.BinarySearchFunc(higher, b.Add(-1), newestFirst); c < len(higher) && higher[c].After(a) {
			return true
		}
	}
	return false
}

func newestFirst(a, b time.Time) int { return b.Compare(a) }
