package txn

import (
	"cmp"
	"slices"
	"time"
)

// defaultProducerExpiry is producer.id.expiration.ms, for brokers that do not tell.
const defaultProducerExpiry = 24 * time.Hour

// leftByStop is how many Empty ids a clean stop may leave after the last transaction.
const leftByStop = 2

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
	interval := s.firmInterval()
	silence := a.since(s.LastStart)
	switch {
	case s.looping(a.Now):
		s.Life = Looping
	case s.Moved, s.jobLives():
		s.Life = Running
	case s.any(func(id slot) bool { return id.last.State.Open() }):
		if s.died() {
			s.Life = Dead
		}
	case s.JobEnded(), a.outwaited(s, interval):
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

// died reports whether the sink's open transactions are all a dead writer's. One
// that the job has moved on from says nothing about the job.
func (s *Sink) died() bool {
	return !slices.ContainsFunc(s.Open, func(t *Transaction) bool { return t.Verdict != Zombie }) &&
		slices.ContainsFunc(s.Open, func(t *Transaction) bool { return t.leftBehind == "" || s.JobEnded() })
}

// outwaited reports whether the sink was watched for long enough to have moved.
// Where its ids do not show how long that is, the user may say.
func (a *Assessment) outwaited(s *Sink, interval time.Duration) bool {
	if interval == 0 && a.gates(s.Prefix) && a.Deploy.Interval > 0 {
		interval = max(a.Deploy.Interval, s.Interval)
	}
	return interval > 0 && s.watched >= max(quietIntervals*interval, minWatch)
}

// firmInterval returns an interval that cannot be far too short, or zero. Taking
// a running job for a stopped one would let a second one under its prefix.
func (s *Sink) firmInterval() time.Duration {
	if s.Interval == 0 || s.roughInterval {
		return 0
	}
	return s.Interval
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
	// Only the first subtask's trail is read whole.
	if slices.ContainsFunc(slices.Concat(trail, s.lanes()[0].above(s.newest.n)), func(id slot) bool { return id.last.Epoch > 0 }) {
		return false // a job has started since, at a time that nothing records
	}
	if interval == 0 {
		interval = s.newest.last.Timeout // a job with a longer one could never commit
	}
	const margin = 1.2 // for an error in the interval
	idleCheckpoints := 0.0
	if len(trail) > 0 {
		idleCheckpoints = margin * float64(max(0, trail[len(trail)-1].n-s.newest.n-leftByStop))
	}
	return silence.Seconds() >= (quietIntervals+idleCheckpoints)*interval.Seconds()
}

// writesElsewhere reports whether the sink was seen to write, and only to topics other than the queried ones.
func (a *Assessment) writesElsewhere(s *Sink) bool {
	if a.LastWrites == nil || a.since(s.LastStart) >= a.producerExpiry() || s.LastStart.IsZero() {
		return false
	}
	return !s.any(func(id slot) bool {
		_, wrote := a.LastWrites[id.last.ProducerID]
		return wrote || slices.ContainsFunc(id.seen, a.onTopics)
	})
}

// producerExpiry returns how long partitions remember a producer that has stopped writing.
func (a *Assessment) producerExpiry() time.Duration {
	expiry := defaultProducerExpiry
	for _, limits := range a.Brokers {
		expiry = min(expiry, cmp.Or(limits.ProducerExpiry, expiry))
	}
	return expiry
}
