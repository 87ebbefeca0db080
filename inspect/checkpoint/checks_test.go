package checkpoint

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

func checksOf(s *Snapshot) (checks string) {
	for _, f := range Checks.Run(s) {
		checks += f.Check
	}
	return checks
}

func TestFates(t *testing.T) {
	promised := Transaction{ID: "p-0-7", ProducerID: 9, Epoch: 4}
	for name, tc := range map[string]struct {
		state      txn.State
		producerID int64
		epoch      int16
		fate       Fate
		check      string
	}{
		"open":                       {txn.Ongoing, 9, 4, Owed, "checkpoint-owed"},
		"committed":                  {txn.CompleteCommit, 9, 4, Committed, ""},
		"committing":                 {txn.PrepareCommit, 9, 4, Committed, ""},
		"committed under version 2":  {txn.CompleteCommit, 9, 5, Committed, ""},
		"aborted by EndTxn v4":       {txn.CompleteAbort, 9, 4, Aborted, "checkpoint-txn-lost"},
		"timed out":                  {txn.CompleteAbort, 9, 5, Aborted, "checkpoint-txn-lost"},
		"never written":              {txn.Empty, 9, 4, Unwritten, ""},
		"initialised again":          {txn.Empty, 9, 5, Erased, ""},
		"a later transaction":        {txn.Ongoing, 9, 5, Erased, ""},
		"a later one was aborted":    {txn.CompleteAbort, 9, 6, Erased, ""},
		"a later one was committed":  {txn.CompleteCommit, 9, 6, Erased, ""},
		"expired":                    {txn.Absent, 0, 0, Expired, "checkpoint-txn-expired"},
		"expired and created afresh": {txn.Ongoing, 10, 4, Expired, "checkpoint-txn-expired"},
	} {
		s := &Snapshot{
			Checkpoint: &Checkpoint{Transactions: []Transaction{promised}},
			IDs:        map[string]txn.Entry{promised.ID: {State: tc.state, ProducerID: tc.producerID, Epoch: tc.epoch}},
		}
		assert.Equal(t, tc.fate, s.Judged().Transactions[0].Fate, name)
		assert.Equal(t, tc.check, checksOf(s), name)
		assert.Equal(t, tc.fate == Erased, len(s.Erasures()) > 0, name)
	}

	unread := &Snapshot{Checkpoint: &Checkpoint{Transactions: []Transaction{promised}}}
	assert.Equal(t, Unread, unread.Judged().Transactions[0].Fate)
	assert.Empty(t, checksOf(unread))
}

func TestOffsetGone(t *testing.T) {
	p := inspect.Partition{Topic: "orders"}
	at := func(next *int64) *Checkpoint { return &Checkpoint{Offsets: []Offset{{Partition: p, Next: next}}} }
	bounds := map[inspect.Partition]inspect.Bounds{p: {Start: 10, Stable: 15, End: 20}}
	for next, gone := range map[int64]bool{0: true, 9: true, 10: false, 17: false, 20: false, 21: true} {
		assert.Equal(t, gone, checksOf(&Snapshot{Checkpoint: at(&next), Bounds: bounds}) == "checkpoint-offset-gone", next)
	}
	assert.Empty(t, checksOf(&Snapshot{Checkpoint: at(nil), Bounds: bounds}), "never read by the job")
	assert.Empty(t, checksOf(&Snapshot{Checkpoint: at(new(int64(3)))}), "not read by us")
	assert.NotEmpty(t, checksOf(&Snapshot{Checkpoint: at(nil), Missing: map[inspect.Partition]bool{p: true}}))
}

func TestMarkCallsNothingSafeThatItCannotSee(t *testing.T) {
	marks := func(c Checkpoint) (owed []*bool) {
		c.Prefixes, c.Transactions = []string{"p"}, []Transaction{{ID: "p-0-7", ProducerID: 1}}
		rows := []txn.Row{{Prefix: "p", ProducerID: 1}, {Prefix: "p", ProducerID: 1, Epoch: 1}, {TransactionalID: new("q-0-7"), Prefix: "q", ProducerID: 1}}
		c.Mark(rows, nil)
		return []*bool{rows[0].Owed, rows[1].Owed, rows[2].Owed}
	}
	assert.Equal(t, []*bool{new(true), new(false), nil}, marks(Checkpoint{}))
	assert.Equal(t, []*bool{new(true), nil, nil}, marks(Checkpoint{Newer: "chk-8"}))
	assert.Equal(t, []*bool{new(true), nil, nil}, marks(Checkpoint{Unreadable: []Unreadable{{Content: Transactions}}}))
}
