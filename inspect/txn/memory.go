package txn

import (
	"maps"
	"time"

	"example.com/fkinspect/inspect"
)

// A Memory is what one run leaves for the next, by transactional id. A series
// of runs thus watches each transaction for as long as it is open.
type Memory map[string]recollection

type recollection struct {
	entry Entry
	// since is when it was first seen in this state, and written when it was last seen to grow.
	since, written time.Time
	sequences      map[inspect.Partition]int32
}

// Remember returns what a later run can use. It holds only the open transactions.
func (a *Assessment) Remember() Memory {
	memory := make(Memory, len(a.Transactions))
	for _, t := range a.Transactions {
		memory[t.ID] = t.memory
	}
	return memory
}

// recall adds to a transaction's history what earlier runs saw of it. A write
// counts as life only for as long as a writer may be quiet.
func (a *Assessment) recall(t *Transaction) {
	before, known := a.Earlier[t.ID]
	if known = known && before.entry.Same(t.Entry); !known {
		before = recollection{since: t.steadyAt}
	}
	now := recollection{entry: t.Entry, since: before.since, written: before.written, sequences: map[inspect.Partition]int32{}}
	maps.Copy(now.sequences, before.sequences)
	grown := t.written
	for _, w := range t.writers() {
		grown = grown || known && t.State == Ongoing && !before.entry.Holds(w.Partition)
		if write, read := a.Samples[0].Writes[w]; read {
			last, seen := now.sequences[w.Partition]
			grown = grown || seen && last != write.LastSequence
			now.sequences[w.Partition] = write.LastSequence
		}
	}
	if grown {
		now.written = a.Now
	}
	if t.memory = now; known {
		t.unchanged += max(0, t.steadyAt.Sub(before.since))
		t.written = a.Now.Sub(now.written) < t.QuietAfter
	}
}
