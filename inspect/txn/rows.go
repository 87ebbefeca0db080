package txn

import (
	"math"
	"time"

	"example.com/fkinspect/inspect"
)

// A Row is one open transaction as a report lists it.
type Row struct {
	// TransactionalID and State are nil for a producer that no visible id has.
	TransactionalID *string             `json:"transactional_id"`
	Prefix          string              `json:"prefix,omitempty"`
	ProducerID      int64               `json:"producer_id"`
	Epoch           int16               `json:"epoch"`
	State           *State              `json:"state"`
	Verdict         Verdict             `json:"verdict"`
	Start           time.Time           `json:"start,omitzero"`
	Age             *float64            `json:"age"`
	Timeout         float64             `json:"timeout,omitempty"`
	Partitions      []inspect.Partition `json:"partitions"`
	// Owed says whether a checkpoint has promised it. It is nil unless one that can tell was given.
	Owed *bool `json:"owed,omitempty"`
}

// Rows lists the open transactions, those without a coordinator first.
func (a *Assessment) Rows() []Row {
	rows := make([]Row, 0, len(a.Orphans)+len(a.Transactions))
	for _, o := range a.Orphans {
		row := Row{ProducerID: o.ProducerID, Epoch: o.Epoch, Verdict: o.Verdict(), Partitions: []inspect.Partition{o.Partition}}
		if o.Owner.State != Absent {
			name, _ := ParseName(o.Owner.ID)
			row.TransactionalID, row.State, row.Prefix = &o.Owner.ID, &o.Owner.State, name.Prefix
		}
		rows = append(rows, row)
	}
	for _, t := range a.Transactions {
		row := Row{
			TransactionalID: &t.ID, Prefix: t.Name.Prefix, ProducerID: t.ProducerID, Epoch: t.Epoch,
			State: &t.State, Verdict: t.Verdict, Start: t.Start.UTC(), Age: inspect.Seconds(t.Age), Timeout: t.Timeout.Seconds(),
			Partitions: append([]inspect.Partition{}, t.Partitions...),
		}
		if t.Verdict == Healthy && t.Expiring() {
			row.Verdict = Overdue
		}
		rows = append(rows, row)
	}
	return rows
}

// Verdict returns [Hanging] or [Unverified].
func (o Orphan) Verdict() Verdict {
	if o.Doubt == Proven {
		return Hanging
	}
	return Unverified
}

// TimeLeft returns the seconds until the broker aborts the transaction, or nil if it never will.
func (r Row) TimeLeft() *float64 {
	timeout := Entry{Timeout: time.Duration(math.Round(r.Timeout*1000)) * time.Millisecond}
	if r.Age == nil || r.Timeout == 0 || *r.State != Ongoing || timeout.TwoPhase() {
		return nil
	}
	return new(r.Timeout - *r.Age)
}
