package mirror

import (
	"slices"
	"time"

	"example.com/fkinspect/inspect/checkpoint"
)

// A Backlog is what follows the last copied record in the source.
type Backlog struct {
	// Match is that record. It is nil if the count began at an offset instead.
	Match *Record
	// MatchAborted says that Match is part of an aborted transaction.
	MatchAborted bool
	// Ambiguous says that the mirror may have got further than where the count began.
	Ambiguous bool

	// Committed counts the committed records, those past the last stable offset included.
	Committed int64
	// Unread is the most committed records that the part beyond the byte budget can add.
	Unread int64
	// First is the first record that is committed, or may be.
	First *Record
	// Since is the time of the earliest commit, or zero if First is not in a
	// transaction that was seen to commit. Unlike a record's own, it is the broker's.
	Since time.Time
	// Promised counts the records of the checkpoint's transactions, committed or not.
	Promised int64
}

// A Tally builds a [Backlog] from the source's records and markers, read uncommitted and in order.
type Tally struct {
	// Last is the record to count after. If it is nil, every record counts.
	Last *Record
	// Placed says that exactly Skip records come before Last, which tells identical records apart.
	Placed   bool
	Skip     int64
	Promised []checkpoint.Transaction

	backlog   Backlog
	open      map[int64]*openTransaction // by producer id
	matchOpen bool
}

type openTransaction struct {
	first             Record
	records, promised int64
}

// Record takes a data record.
func (t *Tally) Record(r Record) {
	b := &t.backlog
	if !t.Matched() {
		switch {
		case t.Skip > 0:
			t.Skip--
		case t.Last.Copies(r):
			b.Match, t.matchOpen = new(r), r.Transactional
		case t.Placed:
			b.Ambiguous = true
		}
		return
	}
	if t.Last != nil && !t.Placed && t.Last.Copies(r) {
		b.Ambiguous = true
	}
	if !r.Transactional {
		if b.Committed++; b.First == nil {
			b.First = new(r)
		}
		return
	}

	open := t.open[r.ProducerID]
	if open == nil {
		open = &openTransaction{first: r}
		put(&t.open, r.ProducerID, open)
	}
	open.records++
	if slices.ContainsFunc(t.Promised, func(p checkpoint.Transaction) bool { return p.ProducerID == r.ProducerID && p.Epoch == r.Epoch }) {
		open.promised++
	}
}

// Matched reports whether the count has begun.
func (t *Tally) Matched() bool { return t.Last == nil || t.backlog.Match != nil }

// Marker takes the marker that ends a producer's transaction.
func (t *Tally) Marker(producerID int64, commit bool, at time.Time) {
	b := &t.backlog
	if t.Placed && b.Match == nil && !commit {
		b.Ambiguous = true // the mirror may or may not have copied what was skipped
	}
	if t.matchOpen && b.Match.ProducerID == producerID {
		t.matchOpen, b.MatchAborted = false, !commit
	}
	open := t.open[producerID]
	delete(t.open, producerID)
	if open == nil || !commit {
		return
	}
	if b.First == nil {
		b.Since = at
	}
	if b.First == nil || open.first.Offset < b.First.Offset {
		b.First = &open.first
	}
	b.Committed, b.Promised = b.Committed+open.records, b.Promised+open.promised
}

// Backlog returns the result, given how many offsets were left unread. It is nil if Last was not found.
func (t *Tally) Backlog(unread int64) *Backlog {
	b := t.backlog
	if !t.Matched() {
		return nil
	}
	b.Unread = unread
	for _, open := range t.open {
		b.Promised += open.promised
		if unread == 0 {
			continue
		}
		b.Unread += open.records // its marker may be in the rest
		if b.Committed == 0 && (b.First == nil || open.first.Offset < b.First.Offset) {
			b.First = &open.first
		}
	}
	return &b
}
