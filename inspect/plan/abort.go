package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/txn"
)

// An AbortRequest names one target: an id, a prefix or a partition.
type AbortRequest struct {
	ID, Prefix string
	Partition  inspect.Partition
	// AcceptDataLoss lifts the refusals that protect records, but none of those where a write cannot help.
	AcceptDataLoss bool
}

// Verb returns [Abort].
func (AbortRequest) Verb() Verb { return Abort }

// Args returns the command that makes this request.
func (r AbortRequest) Args() []string {
	args := []string{"abort", "--topic", r.Partition.Topic, "--partition", fmt.Sprint(r.Partition.Number)}
	if r.ID != "" {
		args = []string{"abort", "--id", r.ID}
	} else if r.Prefix != "" {
		args = []string{"abort", "--prefix", r.Prefix}
	}
	if r.AcceptDataLoss {
		args = append(args, "--accept-data-loss")
	}
	return args
}

// Query returns what the plan needs from the cluster. The checkpoint may be nil.
func (r AbortRequest) Query(c *checkpoint.Checkpoint) txn.Query {
	if r.Partition.Topic != "" {
		return txn.Query{Topics: []string{r.Partition.Topic}, Strict: true}
	}
	q := txn.Query{Strict: true}
	prefix := r.Prefix
	if r.ID != "" {
		name, _ := txn.ParseName(r.ID)
		q.IDs, prefix = []string{r.ID}, name.Prefix
	}
	if prefix != "" {
		q.Prefixes = jobOf(c, prefix)
		for _, t := range promisedUnder(c, prefix) {
			q.IDs = append(q.IDs, t.ID)
		}
	}
	return q
}

// Plan decides what may be aborted. The checkpoint may be nil.
func (r AbortRequest) Plan(s *txn.Snapshot, c *checkpoint.Checkpoint) *Plan {
	p := newPlanner(s, c)
	if r.Partition.Topic != "" {
		return p.plan(r.Partition.String(), p.abortHangs(r))
	}

	var actions []Action
	flink := false
	for _, t := range p.Transactions {
		if t.ID == r.ID || r.Prefix != "" && t.Name.Prefix == r.Prefix {
			actions, flink = append(actions, p.abort(t, r)), t.Sink != nil
		}
	}
	if len(actions) == 0 {
		actions = []Action{p.nothingOpen(r)}
	}
	if slices.ContainsFunc(actions, func(a Action) bool { return a.Outcome == Refused }) {
		(&Plan{Actions: actions}).Cancel("Another transaction under the prefix was refused, which stops the whole plan.")
	}
	plan := p.plan(cmp.Or(r.ID, r.Prefix), actions)
	if flink && c != nil && plan.Count(Planned) > 0 && !slices.ContainsFunc(actions, func(a Action) bool { return a.Forced }) {
		plan.Afterwards = fmt.Sprintf("Restore the job from %s, and it writes these records again. "+
			"This is safe only if the job is down, and has no later checkpoint or savepoint elsewhere.", c)
	}
	return plan
}

func (p *planner) abort(t *txn.Transaction, r AbortRequest) Action {
	a := p.actionOn(Abort, t)
	if t.State.Preparing() {
		a.Refuse(fmt.Sprintf("It is in %s: its outcome is decided, and no request can change it. If it stays there, "+
			"repair the in-sync replicas of its partitions, or else restart its coordinator.", t.State), "kb", "show", "stuck-prepare")
		return a
	}
	if blind := p.blindSpot(t); blind != "" {
		a.Refuse(blind)
		return a
	}
	if job := p.mayCommit(t.Name.Prefix); job != "" && (t.Sink != nil || mayBeFlinks(t.Entry)) {
		a.Refuse(job)
		return a
	}

	risks := slices.DeleteFunc([]string{p.life(t), p.promise(t)}, func(risk string) bool { return risk == "" })
	because := fmt.Sprintf("It is not Flink's, and has been silent for at least %s.", inspect.Span(t.FailAfter))
	if t.Sink != nil && p.checkpoint != nil {
		because = fmt.Sprintf("The job has been silent for at least %s, and %s does not hold it.", inspect.Span(t.FailAfter), p.checkpoint)
	}
	if t.Sink.JobEnded() && p.checkpoint != nil {
		because = fmt.Sprintf("Flink says that %s, and %s does not hold it.", t.Sink.Job.Standing(), p.checkpoint)
	}
	a.allow(because, risks, r.AcceptDataLoss)
	switch latest := p.restorable(t.Name.Prefix); {
	case a.Outcome != Refused:
	case p.promised(t):
		a.Next = []string{"commit", "--checkpoint", p.checkpoint.Path, "--dry-run"}
	case latest != nil && (p.checkpoint == nil || latest.ID > p.checkpoint.ID):
		a.Next = append(r.Args(), "--checkpoint", latest.Path, "--dry-run")
	}
	return a
}

func (p *planner) nothingOpen(r AbortRequest) Action {
	const hint = " If a partition is still blocked, 'fkinspect txn' says by what."
	a := Action{Verb: Abort}
	entry := p.ids[r.ID]
	if r.ID != "" {
		a.TransactionalID = &r.ID
	}
	switch blind := p.blindSpot(nil); {
	case blind != "":
		a.Refuse(blind)
	case r.ID == "":
		a.Refuse(fmt.Sprintf("No transaction under prefix %s has stayed open.%s", r.Prefix, hint))
	case entry.State == txn.Absent:
		a.Refuse("This cluster has no such transactional id." + hint)
	case entry.State.Open():
		a.ProducerID = &entry.ProducerID
		a.Refuse("Its producer is running, and has just ended one transaction and begun another.")
	default:
		a.ProducerID = &entry.ProducerID
		a.Refuse(fmt.Sprintf("It has no open transaction: its state is %s.%s", entry.State, hint))
	}
	return a
}

// mayBeFlinks reports whether something other than a KafkaSink may have promised
// the transaction. With a prefix, the legacy producer names its ids prefix-k.
func mayBeFlinks(e txn.Entry) bool {
	stem := strings.TrimRight(e.ID, "0123456789")
	return e.TwoPhase() || stem != e.ID && strings.HasSuffix(stem, "-")
}
