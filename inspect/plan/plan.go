// Package plan decides which transactions may be aborted or committed. It is
// pure: it turns a snapshot into actions, and kafkax/resolve carries them out.
//
// Whatever is in doubt is refused, since a refusal costs a second look and a
// wrong write costs records.
package plan

import (
	"slices"
	"strings"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

// A Verb says how a transaction is ended.
type Verb string

// The verbs.
const (
	Abort  Verb = "abort"
	Commit Verb = "commit"
)

// An Outcome says how far an action got.
type Outcome string

// The outcomes.
const (
	Planned Outcome = "planned"
	Done    Outcome = "done"    // written and verified
	Refused Outcome = "refused" // by us, the operator or the broker: the transaction is as it was
	Unknown Outcome = "unknown" // sent, and not verified
)

// An Action ends one transaction.
type Action struct {
	Verb Verb `json:"action"`
	// TransactionalID and ProducerID are nil where the target has none.
	TransactionalID *string `json:"transactional_id"`
	ProducerID      *int64  `json:"producer_id"`
	Epoch           *int16  `json:"epoch"`
	Outcome         Outcome `json:"outcome"`
	// Reason says why it is safe, or why it has another outcome.
	Reason string `json:"reason"`
	// Forced says that only --accept-data-loss lets it pass.
	Forced bool `json:"forced,omitempty"`

	Age        *float64            `json:"age,omitempty"`
	Partitions []inspect.Partition `json:"partitions,omitempty"`
	// RecordsAtMost counts the offsets from its first record to the end of each
	// partition, other producers' records included.
	RecordsAtMost *int64 `json:"records_at_most,omitempty"`

	// Next and NextCommand are as in [inspect.Finding].
	Next        []string `json:"-"`
	NextCommand string   `json:"next_command,omitempty"`

	// Entry and Writes are the transaction as the plan saw it. A hang has one
	// write, and the entry of the id that has its producer id, if any has.
	Entry  txn.Entry   `json:"-"`
	Writes []txn.Write `json:"-"`
	Hang   bool        `json:"hang,omitempty"`

	spans map[inspect.Partition]int64 // the terms of RecordsAtMost
}

// Refuse settles the action without a write.
func (a *Action) Refuse(reason string, next ...string) {
	a.Outcome, a.Reason, a.Forced, a.Next = Refused, reason, false, next
}

// allow plans the action, unless there are risks that the operator has not accepted.
func (a *Action) allow(because string, risks []string, accepted bool) {
	switch {
	case len(risks) == 0:
		a.Outcome, a.Reason = Planned, because
	case accepted:
		a.Outcome, a.Reason, a.Forced = Planned, strings.Join(risks, " "), true
	default:
		a.Refuse(strings.Join(risks, " ") + " --accept-data-loss aborts it regardless.")
	}
}

// A Plan is a list of actions, and what follows from them.
type Plan struct {
	Actions []Action `json:"-"`
	// Answer is what the operator types to confirm it.
	Answer string `json:"-"`

	ClusterID string `json:"cluster_id"`
	// Unblocks names the groups that can then read on. It is nil if they are unknown.
	Unblocks []string `json:"unblocked_groups"`
	// Leaves names the other transactions that are open on the same partitions.
	Leaves []string `json:"still_open,omitempty"`
	// Afterwards is what the operator must do once it is carried out.
	Afterwards  string   `json:"afterwards,omitempty"`
	Next        []string `json:"-"`
	NextCommand string   `json:"next_command,omitempty"`
	// AuditLog is the file that has the record of its writes.
	AuditLog string `json:"audit_log,omitempty"`
}

// Count counts the actions that have this outcome.
func (p *Plan) Count(outcome Outcome) (n int) {
	for _, a := range p.Actions {
		if a.Outcome == outcome {
			n++
		}
	}
	return n
}

// Cancel refuses every action that is still planned.
func (p *Plan) Cancel(reason string) {
	for i := range p.Actions {
		if p.Actions[i].Outcome == Planned {
			p.Actions[i].Refuse(reason)
		}
	}
}

// Recheck cancels the plan unless a second one, made from a later look at the
// cluster, has each of its actions on the very same transaction.
func (p *Plan) Recheck(again *Plan) {
	if again.ClusterID != p.ClusterID {
		p.Cancel("The address now leads to cluster " + again.ClusterID + ".")
	}
	changed := false
	for i := range p.Actions {
		a := &p.Actions[i]
		if a.Outcome != Planned {
			continue
		}
		j := slices.IndexFunc(again.Actions, a.sameTransaction)
		switch {
		case j < 0:
			a.Refuse("Since the plan was made, it has been written to, has ended, or has become unreadable.")
		case again.Actions[j].Outcome != Planned || again.Actions[j].Forced && !a.Forced:
			a.Refuse("Things have changed since the plan was made. " + again.Actions[j].Reason)
		default:
			continue
		}
		changed = true
	}
	if changed {
		p.Cancel("Another transaction in the plan has changed.")
	}
}

func (a *Action) sameTransaction(other Action) bool {
	return a.Entry.ID == other.Entry.ID && a.Entry.Same(other.Entry) &&
		slices.Equal(a.Entry.Partitions, other.Entry.Partitions) && slices.Equal(a.Writes, other.Writes)
}
