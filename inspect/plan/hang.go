package plan

import (
	"fmt"
	"slices"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

// abortHangs plans a marker for each hang on the partition. It never turns to
// another transaction there, so running it twice cannot abort a bystander.
func (p *planner) abortHangs(r AbortRequest) []Action {
	var actions []Action
	for _, o := range p.Orphans {
		if o.Partition == r.Partition {
			actions = append(actions, p.abortHang(o, r.AcceptDataLoss))
		}
	}
	if len(actions) > 0 {
		return actions
	}

	a := Action{Verb: Abort, Partitions: []inspect.Partition{r.Partition}}
	oldest := slices.IndexFunc(p.Transactions, func(t *txn.Transaction) bool { return t.Holds(r.Partition) })
	switch blind := p.blindSpot(nil); {
	case oldest >= 0:
		id := p.Transactions[oldest].ID
		a.Refuse(fmt.Sprintf("Nothing hangs on it. Its oldest open transaction is %s, which its coordinator knows of, "+
			"and which can only be ended whole.", id), "abort", "--id", id, "--dry-run")
	case blind != "":
		a.Refuse(blind)
	default:
		a.Refuse("Nothing hangs on it: it has no transaction that has stayed open.")
	}
	return []Action{a}
}

func (p *planner) abortHang(o txn.Orphan, accepted bool) Action {
	a := Action{
		Verb: Abort, Hang: true, ProducerID: &o.ProducerID, Epoch: &o.Epoch,
		Partitions: []inspect.Partition{o.Partition}, Entry: o.Owner, Writes: []txn.Write{o.Write},
	}
	if o.Owner.State != txn.Absent {
		a.TransactionalID = &o.Owner.ID
	}
	because := fmt.Sprintf("It hangs from offset %d, and no coordinator will ever end it.", o.StartOffset)
	switch {
	case o.Doubt != txn.Proven && o.Doubt != txn.DoubtDenyRule:
		a.Refuse("Cannot tell whether it hangs: " + string(o.Doubt) + ". A marker on a live transaction loses records while its commit succeeds.")
		return a
	case a.Fences() && o.Owner.State.Open():
		a.Refuse("Its producer has another transaction open, and could bring this partition into it at any moment. End that one first.",
			"abort", "--id", o.Owner.ID, "--dry-run")
		return a
	case a.Fences():
		because += " Its id is fenced first, so a producer that still uses it must restart."
	}

	var risks []string
	if p.ACLsUnread || o.Doubt == txn.DoubtDenyRule {
		risks = append(risks, "A DENY rule can make a live transaction look like a hang, and reading the cluster's ACLs needs Describe on the cluster.")
	}
	if p.checkpoint != nil && p.checkpoint.Holds(o.Owner.ID, o.ProducerID, o.Epoch) {
		risks = append(risks, fmt.Sprintf("Its records are promised by %s, and a restored job will not write them again.", p.checkpoint))
	}
	a.allow(because, risks, accepted)
	return a
}

// Fences reports whether a hang's id must be fenced before the marker. At the
// same epoch, its producer could begin a transaction that the marker would cut in two.
func (a *Action) Fences() bool {
	return a.Hang && a.Entry.State != txn.Absent && a.Entry.Epoch <= a.Writes[0].Epoch
}
