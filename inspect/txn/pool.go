package txn

import "time"

const (
	// poolReuses is more uses of one id than two jobs that fence each other get through in a watch.
	poolReuses = 5
	// largestPool is more producers than an application keeps under one name.
	largestPool = 64
	// clientTimeout is the default of Kafka's clients. Flink's connector sets an hour.
	clientTimeout = time.Minute
)

// looksLikeAPool reports whether the ids may be slots that are used again and
// again. Other producers number their pools as Flink numbers its ids, and the
// order of a pool's transactions proves nothing.
func (s *Sink) looksLikeAPool() bool {
	// Whatever is wrong with so brief a transaction, its timeout soon ends it.
	brief := s.newest.last.Timeout <= clientTimeout
	grows := s.any(func(id slot) bool { return id.n > largestPool || id.appeared || id.seen[0].State == Absent })
	return s.Pooling || s.any(slot.reused) || brief && !grows
}

// reused reports whether the id was seen to hold one transaction after another.
// Under INCREMENTING, it takes a restart to use an id again.
func (id slot) reused() bool {
	first, reuses := id.seen[0], id.transactions()-1
	// Transaction version 2 raises the epoch once for each, and a restart at least once more.
	return reuses > 0 && !first.Start.IsZero() && id.last.Epoch == first.Epoch || reuses >= poolReuses
}
