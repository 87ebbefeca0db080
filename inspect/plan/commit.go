package plan

import (
	"fmt"
	"slices"
	"strings"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/txn"
)

// A CommitRequest asks for the open transactions that a checkpoint holds to be committed.
type CommitRequest struct{}

// Verb returns [Commit].
func (CommitRequest) Verb() Verb { return Commit }

// Args returns the command that makes this request.
func (CommitRequest) Args() []string { return []string{"commit"} }

// Query returns what the plan needs from the cluster.
func (CommitRequest) Query(c *checkpoint.Checkpoint) txn.Query {
	q := txn.Query{Prefixes: c.Prefixes, Strict: true}
	for _, t := range c.Transactions {
		q.IDs = append(q.IDs, t.ID)
	}
	return q
}

// Plan decides whether they may be committed: all of them, or none. It does not
// wait for silence, which the transactions' timeout may not allow.
func (CommitRequest) Plan(s *txn.Snapshot, c *checkpoint.Checkpoint) *Plan {
	p := newPlanner(s, c)
	actions := []Action{}
	var prefixes []string
	objection := p.blindSpot(nil)
	for _, t := range p.Transactions {
		if t.State != txn.Ongoing || !p.promised(t) {
			continue
		}
		a := p.actionOn(Commit, t)
		a.Outcome, a.Reason = Planned, fmt.Sprintf("Its records are promised by %s, and the job shows no sign of life.", c)
		actions, prefixes = append(actions, a), append(prefixes, t.Name.Prefix)
		if objection == "" {
			objection = p.againstCommit(t)
		}
	}
	if objection == "" && len(actions) == 0 {
		objection = p.mayOweMore()
	}
	if objection != "" {
		if len(actions) == 0 {
			actions = append(actions, Action{Verb: Commit, Outcome: Planned})
		}
		(&Plan{Actions: actions}).Cancel(objection)
	}

	plan := p.plan(strings.Join(inspect.Distinct(prefixes), " "), actions)
	if plan.Count(Planned) > 0 {
		plan.Afterwards = fmt.Sprintf("The job must then be restored from %s (%s). From an earlier one, it writes these records a second time.", c, c.Path)
		if i := slices.IndexFunc(p.Transactions, func(t *txn.Transaction) bool { return t.State == txn.Ongoing && !p.promised(t) }); i >= 0 {
			plan.Afterwards += " Until then, the transactions that it began after the checkpoint still block readers."
			plan.Next = []string{"abort", "--prefix", p.Transactions[i].Name.Prefix, "--checkpoint", c.Path, "--dry-run"}
		}
	}
	return plan
}

// againstCommit returns a sign that the job runs or that the checkpoint is not its latest, or "".
func (p *planner) againstCommit(t *txn.Transaction) string {
	// One job may have several sinks.
	for _, prefix := range p.checkpoint.Prefixes {
		if job := p.mayCommit(prefix); job != "" {
			return job
		}
	}
	if t.Alive() || p.running(t.Name.Prefix) {
		return "The job under prefix " + t.Name.Prefix + " is running, and commits at its next completed checkpoint."
	}
	if blind := p.blindSpot(t); blind != "" {
		return blind
	}
	return p.unfit(t.Name.Prefix)
}

// mayOweMore says why "nothing to commit" could be false comfort, or returns "".
func (p *planner) mayOweMore() string {
	c := p.checkpoint
	if doubt := p.unreadable(); doubt != "" {
		return doubt
	}
	if len(c.Prefixes) == 0 {
		return fmt.Sprintf("There is no exactly-once KafkaSink in %s.", c)
	}
	for _, prefix := range c.Prefixes {
		if doubt := p.unfit(prefix); doubt != "" {
			return doubt
		}
	}
	return ""
}
