package txn

import "time"

// UntilSilent returns how much longer the transaction's writer, and its whole job,
// must make no progress to have made none for as long as a zombie takes to fail a run.
//
// A record's timestamp cannot prove silence, as the producer chooses it. But one
// close to the present is a sign of life that a few seconds of watching would miss.
func (a *Assessment) UntilSilent(t *Transaction) time.Duration {
	if t.Alive() {
		return t.FailAfter
	}
	silence, job := t.Silence, []*Transaction{t}
	if t.Sink != nil {
		job = t.Sink.Open
	}
	for _, open := range job {
		for _, w := range open.writers() {
			if write, written := a.Samples[0].Writes[w]; written {
				silence = min(silence, a.Now.Sub(time.UnixMilli(write.LastTimestamp)).Abs())
			}
		}
	}
	return max(0, t.FailAfter-silence)
}
