package txn

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"example.com/fkinspect/inspect"
)

const (
	// A writer is quiet after this many checkpoint intervals without a sign of life.
	quietIntervals = 3
	// One slow checkpoint must not page anyone, so no younger transaction fails a run.
	minFailAge = 5 * time.Minute
	// A job whose ids do not show its interval may have one as long as brokers allow by default.
	longestInterval = 15 * time.Minute
	// A transaction is expiring once it has used this share of its timeout.
	expiringShare = 0.8
)

// A Verdict says what is the matter with an open transaction.
type Verdict string

// The verdicts.
const (
	Healthy    Verdict = "healthy"
	Zombie     Verdict = "zombie"     // its writer is gone
	Overdue    Verdict = "overdue"    // its writer is alive, and has left it open too long
	Stuck      Verdict = "stuck"      // its coordinator cannot finish it
	Hanging    Verdict = "hanging"    // a partition holds it open, and no coordinator does
	Unverified Verdict = "unverified" // it may be hanging; the proof could not be completed
)

// An Assessment is a snapshot and the verdicts that follow from it.
type Assessment struct {
	*Snapshot
	Now time.Time
	// Transactions holds those that coordinators have open, oldest first.
	Transactions []*Transaction
	Sinks        map[string]*Sink // by prefix

	readers readers
	grown   []map[int64]bool // by sample
}

// A Transaction is an open transaction and the verdict on it.
type Transaction struct {
	Entry
	Name Name
	Sink *Sink // nil if the id does not have Flink's shape

	Verdict    Verdict
	Confidence inspect.Confidence
	Age        time.Duration
	// Silence is how long ago its writer, or any under its prefix, last showed life.
	Silence time.Duration
	// QuietAfter is the age at which it is noted, and FailAfter the age at which it fails a run.
	QuietAfter, FailAfter time.Duration

	*history
	memory     recollection
	unchanged  time.Duration // how long it was seen in this state, by earlier runs too
	leftBehind string        // the evidence, if its writer has moved on without it
	unsettled  bool          // a later sample could change the verdict
}

// Assess gives each open transaction that the query covers a verdict.
func Assess(s *Snapshot) *Assessment {
	grown := growth(s.Samples)
	ids := histories(s.Samples, grown)
	a := &Assessment{Snapshot: s, Now: s.Samples[len(s.Samples)-1].At, Sinks: sinks(ids), readers: newReaders(s.Commits), grown: grown}
	for _, sink := range a.Sinks {
		sink.Job = a.jobOf(sink)
		a.judgeCollision(sink)
	}
	for id, entry := range s.Samples[0].IDs {
		// One that ended while it was watched blocks nobody.
		if h := ids[id]; h.stillOpen() && s.Covers(entry) {
			a.Transactions = append(a.Transactions, a.judge(h))
		}
	}
	slices.SortFunc(a.Transactions, func(x, y *Transaction) int {
		return cmp.Or(x.Start.Compare(y.Start), cmp.Compare(x.ID, y.ID))
	})
	for _, t := range a.Transactions {
		if t.Sink != nil {
			t.Sink.Open = append(t.Sink.Open, t)
		}
	}
	for prefix, sink := range a.Sinks {
		if s.AllPrefixes || slices.Contains(s.Prefixes, prefix) {
			a.judgeLife(sink)
		}
	}
	return a
}

func (a *Assessment) judge(h *history) *Transaction {
	t := &Transaction{Entry: h.last, history: h, unchanged: h.steadyFor(), Verdict: Healthy, Confidence: inspect.Suspected}
	t.Age = a.since(t.Start)
	t.Silence = t.Age
	var interval time.Duration
	if name, ok := ParseName(t.ID); ok {
		t.Name, t.Sink = name, a.Sinks[name.Prefix]
		t.Silence, interval = a.since(t.Sink.LastStart), a.intervalOf(t.Sink)
	}
	t.QuietAfter, t.FailAfter = a.thresholds(t, interval)
	if a.recall(t); t.Alive() {
		t.Silence = 0
	}

	if t.State.Preparing() {
		t.judgePreparing(a.Observe)
	} else {
		t.judgeOngoing()
	}
	return t
}

func (a *Assessment) since(start time.Time) time.Duration {
	if start.IsZero() {
		return 0
	}
	return max(0, a.Now.Sub(start))
}

// thresholds returns the ages at which a transaction is noted, and fails a run.
func (q Query) thresholds(t *Transaction, interval time.Duration) (quiet, fail time.Duration) {
	switch {
	case q.MaxAge > 0:
		return q.MaxAge, q.MaxAge
	case interval == 0 && t.Sink != nil:
		return minFailAge, max(minFailAge, min(t.expiringAge(), longestInterval))
	case interval == 0:
		return minFailAge, minFailAge
	default:
		return max(quietIntervals*interval, minWatch), max(quietIntervals*interval, minFailAge)
	}
}

// judgePreparing tells a stuck transaction from a healthy one, which is in a
// Prepare state for some milliseconds at every commit.
func (t *Transaction) judgePreparing(observe time.Duration) {
	t.unsettled = true
	switch {
	case t.unchanged >= minWatch:
		t.Verdict, t.Confidence = Stuck, inspect.Confirmed
	case t.Age >= t.FailAfter && !t.changed(), observe > 0 && t.unchanged >= observe:
		t.Verdict = Stuck
	}
}

func (t *Transaction) judgeOngoing() {
	if t.Sink != nil && !t.written {
		t.leftBehind = t.Sink.leftBehind(t.Name, t.Entry)
	}
	old := t.Age >= t.QuietAfter
	t.unsettled = t.leftBehind != "" || old && !t.Alive()

	switch {
	case t.Sink.JobEnded(), t.leftBehind != "" && t.unchanged >= minWatch:
		t.Verdict, t.Confidence = Zombie, inspect.Confirmed
	case old && t.awaitsCheckpoint():
		t.Verdict, t.Confidence, t.unsettled = Overdue, inspect.Confirmed, false
	case old && (t.leftBehind != "" || t.Silence >= t.QuietAfter):
		t.Verdict = Zombie
	case t.Sink != nil && t.Sink.pool && t.Age < t.FailAfter:
		// Its interval rests on one gap, which in another producer's pool means nothing.
	case old && t.Alive():
		t.Verdict, t.Confidence = Overdue, inspect.Confirmed
	case old:
		t.Verdict = Overdue
	}
}

// Alive reports whether its writer, or any under its prefix, did something between samples.
func (t *Transaction) Alive() bool { return t.written || t.Sink != nil && t.Sink.Moved }

// Expiring reports whether the broker will soon abort the transaction.
func (t *Transaction) Expiring() bool {
	return t.State == Ongoing && !t.TwoPhase() && t.Timeout > 0 && t.Age >= t.expiringAge()
}

func (t *Transaction) expiringAge() time.Duration {
	return time.Duration(expiringShare * float64(t.Timeout))
}

// Troubled reports whether there is a finding about the transaction.
func (t *Transaction) Troubled() bool { return t.Verdict != Healthy || t.Expiring() }

func (a *Assessment) sinksInOrder() []*Sink {
	return slices.SortedFunc(maps.Values(a.Sinks), func(x, y *Sink) int { return cmp.Compare(x.Prefix, y.Prefix) })
}
