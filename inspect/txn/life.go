package txn

import (
	"slices"
	"time"
)

// Life says whether a job is using a prefix.
type Life int

// The states of a prefix. A running job may have no input.
const (
	Unsettled Life = iota // it is running or has just stopped; the samples cannot tell
	Stopped               // it has stopped, and left nothing open
	Running
	Dead    // it has stopped, and left transactions open
	Looping // it restarts again and again, and commits nothing
)

// judgeLife reads a sink whose ids were listed. It needs the verdicts on its transactions.
func (a *Assessment) judgeLife(s *Sink) {
	interval := a.intervalOf(s)
	quiet := quietIntervals * interval
	silence := a.since(s.LastStart)
	switch {
	case s.looping(a.Now):
		s.Life = Looping
	case s.Moved, s.jobLives():
		s.Life = Running
	case len(s.Open) > 0:
		if !slices.ContainsFunc(s.Open, func(t *Transaction) bool { return t.Verdict != Zombie }) {
			s.Life = Dead
		}
	case s.JobEnded(), interval > 0 && s.watched >= max(quiet, minWatch):
		s.Life = Stopped
	case s.endedCleanly(silence, interval):
		s.Life = Stopped
		// Watching helps only if a checkpoint would fall within it.
		if silence >= minFailAge || interval > a.Observe {
			return
		}
	}
	// Whoever replaces the job need not know whether it runs, unless it writes other topics.
	needed := !a.upgrades(s.Prefix) || a.writesElsewhere(s)
	s.unsettled = s.unsettled || needed && !s.Moved && !s.jobLives() || s.restarting() && (s.Life != Looping || s.restartsSeen() == 0)
	if a.Strict && s.Moved {
		s.unsettled = false // before a write, one sign of life settles it
	}
}

// intervalOf returns the sink's checkpoint interval as its job and its ids show it, else as the user gave it.
func (a *Assessment) intervalOf(s *Sink) time.Duration {
	if s.Job != nil && s.Job.Pace() > 0 {
		return max(s.Job.Pace(), s.Interval)
	}
	if s.Interval == 0 && a.gates(s.Prefix) {
		return a.Deploy.Interval
	}
	return s.Interval
}

// endedCleanly reports whether one listing shows that the job has stopped. A job
// without input still adds an Empty id at each checkpoint, so the trail of those
// after its last transaction says how much longer it went on.
func (s *Sink) endedCleanly(silence, interval time.Duration) bool {
	if s.Pooling || s.LastStart.IsZero() {
		return false // POOLING leaves no trail, and without a start there is nothing to date it by
	}
	trail := s.newestLane.above(s.newest.n)
	if slices.ContainsFunc(trail, func(id slot) bool { return id.last.Epoch > 0 }) {
		return false // a job has started since, at a time that nothing records
	}
	if interval == 0 {
		interval = s.newest.last.Timeout // a job with a longer one could never commit
	}
	// A stop leaves up to two Empty ids. The margin covers an error in the interval.
	const leftByStop, margin = 2, 1.2
	idleCheckpoints := 0.0
	if len(trail) > 0 {
		idleCheckpoints = margin * float64(max(0, trail[len(trail)-1].n-s.newest.n-leftByStop))
	}
	return silence.Seconds() >= (quietIntervals+idleCheckpoints)*interval.Seconds()
}

// writesElsewhere reports whether the sink was seen to write, and only to topics other than the queried ones.
func (a *Assessment) writesElsewhere(s *Sink) bool {
	// Partitions forget a producer after a day, by default.
	if a.LastWrites == nil || a.since(s.LastStart) > time.Hour || s.LastStart.IsZero() {
		return false
	}
	return !s.any(func(id slot) bool {
		_, wrote := a.LastWrites[id.last.ProducerID]
		return wrote || slices.ContainsFunc(id.seen, a.onTopics)
	})
}
