package txn

import "time"

// Silent reports whether the transaction's writer, and its whole job, have made
// no progress for as long as a zombie takes to fail a run.
//
// A record's timestamp cannot prove silence, as the producer chooses it. But one
// close to the present is a sign of life that a few seconds of watching would miss.
func (a *Assessment) Silent(t *Transaction) bool {
	if t.Alive() || t.Silence < t.FailAfter {
		return false
	}
	job := []*Transaction{t}
	if t.Sink != nil {
		job = t.Sink.Open
	}
	for _, open := range job {
		for _, w := range open.writers() {
			write, written := a.Samples[0].Writes[w]
			if written && a.Now.Sub(time.UnixMilli(write.LastTimestamp)).Abs() < t.FailAfter {
				return false
			}
		}
	}
	return true
}
