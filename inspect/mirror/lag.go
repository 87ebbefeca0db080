package mirror

import (
	"time"

	"example.com/fkinspect/inspect"
)

// clockTolerance is how far ahead of the cluster's clock a record may be stamped and still be dated by it.
const clockTolerance = time.Minute

// A Lag is what a failover would lose of one partition.
type Lag struct {
	Records   int64
	Exactness inspect.Exactness
	// Age is how long the oldest of them has waited, if Dated.
	Age   time.Duration
	Dated bool
	// Proven says that Age comes from a clock, and not from a timestamp that may be an event time.
	Proven bool
}

// Lag returns the committed records that the standby lacks.
func (c *Copy) Lag() Lag {
	b := c.Backlog
	if b == nil || c.Head.Skipped || c.lostUncounted() {
		return Lag{Exactness: inspect.Unknown}
	}
	lag := Lag{Records: b.Committed + b.Unread, Exactness: inspect.Exact}
	deleted := c.deleted()
	if lag.Records > 0 && (b.Unread > 0 || b.Ambiguous || c.Recopying) || deleted > 0 {
		lag.Records, lag.Exactness = lag.Records+deleted, inspect.AtMost
	}
	if lag.Records == 0 {
		return Lag{Exactness: inspect.Exact, Dated: true, Proven: true}
	}
	if b.First == nil {
		return lag
	}

	switch {
	case !b.Since.IsZero():
		// A sink's records exist for others from their commit, however they are stamped.
		lag.Age, lag.Dated, lag.Proven = max(0, c.At.Sub(b.Since)), true, true
	case b.First.Millis >= 0 && b.First.Time().Sub(c.At) <= clockTolerance:
		lag.Age, lag.Dated, lag.Proven = max(0, c.At.Sub(b.First.Time())), true, b.First.Restamped && !b.First.Transactional
	}
	if c.ArrivedWhileWatched() && (!lag.Dated || lag.Age > c.At.Sub(c.Before.At)) {
		lag.Age, lag.Dated, lag.Proven = c.At.Sub(c.Before.At), true, true
	}
	lag.Age += max(0, c.watchedUntil().Sub(c.At))
	return lag
}

func (c *Copy) watchedUntil() time.Time {
	if c.Before == nil {
		return c.At
	}
	return c.Before.At.Add(c.Watched)
}

// lostUncounted reports whether retention may have deleted uncopied records, and nothing says how many.
func (c *Copy) lostUncounted() bool {
	_, recorded := c.recorded()
	return c.mismatch() == trimmed && !recorded && c.Source.Start < c.Source.End
}

// ArrivedWhileWatched reports whether the mirror has copied all that it could at the first look.
func (c *Copy) ArrivedWhileWatched() bool {
	return c.Before != nil && c.Backlog.First != nil && c.Backlog.First.Offset >= c.Before.Source.Stable && !c.Held()
}

// Held reports whether the mirror has copied everything before an open
// transaction, and nothing behind it. It reads committed then, and must wait.
func (c *Copy) Held() bool {
	b := c.Backlog
	if _, past := c.PastStable(); b == nil || past || c.Source.Withheld() == 0 {
		return false
	}
	return b.First == nil && b.Unread == 0 || b.First != nil && b.First.Offset >= c.Source.Stable
}

// Late reports whether records seem to have waited too long. A sink that stamps
// event times looks the same, until the mirror is seen to keep up.
func (c *Copy) Late(maxLag time.Duration) bool {
	lag := c.Lag()
	return lag.Records > c.deleted() && (!lag.Dated || lag.Age > maxLag)
}

// moved counts the source offsets that the mirror passed while it was watched.
func (c *Copy) moved() int64 {
	if c.Before == nil || c.Match() == nil {
		return 0
	}
	if before := c.Before.Match(); before != nil {
		return max(0, c.Match().Offset-before.Offset)
	}
	return c.Match().Offset + 1 - c.Before.Source.Start
}

// estimate says from the pace of both logs how far behind a moving mirror is.
func (c *Copy) estimate() (time.Duration, bool) {
	pace := c.moved()
	if pace <= 0 {
		return 0, false
	}
	// A steady writer took this long to write the backlog. Transactions come in
	// bursts, so theirs is judged by how long it takes to copy.
	if written := c.Source.End - c.Before.Source.End; written > 0 && !c.Transactional() {
		pace = written
	}
	behind := float64(max(0, c.Source.Stable-c.Match().Offset-1))
	const longest = 1000 * 24 * time.Hour
	return time.Duration(min(behind/float64(pace)*float64(c.At.Sub(c.Before.At)), float64(longest))), true
}
