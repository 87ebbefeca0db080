package txn

import "slices"

// Parallelism returns the number of subtasks that write, or wrote last, or zero
// if the ids do not show it. It is not the highest subtask with an id: each
// restart probes subtasks that do not exist, and a rescale leaves the ids of
// those that no longer do.
func (s *Sink) Parallelism() int32 {
	if !s.Pooling {
		return s.countUpTo(s.incrementingTest())
	}
	// Each subtask initialises a slot at each checkpoint, with records or without.
	if s.Moved && s.Interval > 0 && s.watched >= quietIntervals*s.Interval {
		return s.countUpTo(func(l lane) bool { return slices.ContainsFunc(l, slot.moved) })
	}
	// A subtask that never wrote may have no input, or may be gone.
	recent := func(id slot) bool {
		return id.moved() || !id.last.Start.IsZero() && (s.Interval == 0 || s.LastStart.Sub(id.last.Start) < 2*s.Interval)
	}
	least := s.countUpTo(func(l lane) bool { return slices.ContainsFunc(l, recent) })
	most := s.countUpTo(func(l lane) bool { return slices.ContainsFunc(l, recent) || len(l.used()) == 0 })
	if least != most {
		return 0
	}
	return least
}

// countUpTo returns one more than the highest subtask that takes part.
func (s *Sink) countUpTo(takesPart func(lane) bool) int32 {
	var count int32
	for subtask, l := range s.subtasks {
		if takesPart(l) {
			count = max(count, subtask+1)
		}
	}
	return count
}

// incrementingTest compares a subtask with the id that a writer is known to be
// at. Every real subtask initialises the same n at a checkpoint, with records or
// without, which leaves an epoch one higher than a probe alone does.
func (s *Sink) incrementingTest() func(lane) bool {
	front := s.newest
	if first := s.lanes()[0]; s.LastStart.IsZero() || front.last.State != Ongoing && !s.amongProbedIDs() {
		front = first[len(first)-1]
	}
	epoch := front.last.Epoch
	if front.last.State == CompleteAbort || front.last.State == CompleteCommit {
		epoch-- // transaction version 2 raises it at the end
	}
	return func(l lane) bool {
		return slices.ContainsFunc(l, func(id slot) bool {
			reached := id.n == front.n && (!id.last.Start.IsZero() || id.last.Epoch >= epoch)
			// Subtasks pass a checkpoint one after another, and never while it is complete.
			aboutTo := id.n == front.n-1 && id.last.State == Ongoing && s.newestLane.holdsOpen(id.n)
			return reached || aboutTo
		})
	}
}

// amongProbedIDs reports whether the writer has yet to pass the ids that its
// start probed. A probe leaves only the last of them at epoch 0.
func (s *Sink) amongProbedIDs() bool {
	above := s.newestLane.above(s.newest.n)
	return len(above) > 1 && above[len(above)-2].last.Epoch > 0
}

func (l lane) holdsOpen(n int64) bool {
	return slices.ContainsFunc(l, func(id slot) bool { return id.n == n && id.last.State == Ongoing })
}
