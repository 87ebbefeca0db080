package plan

import (
	"fmt"
	"slices"

	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/txn"
)

func (p *planner) promised(t *txn.Transaction) bool {
	return p.checkpoint != nil && p.checkpoint.Holds(t.ID, t.ProducerID, t.Epoch)
}

// promise says why a completed checkpoint may have promised the transaction's
// records, or returns "". Its absence from a checkpoint proves something only
// if that is the latest checkpoint of the job that wrote it.
func (p *planner) promise(t *txn.Transaction) string {
	c := p.checkpoint
	switch {
	case p.promised(t):
		return fmt.Sprintf("Its records are promised by %s, and aborting it loses them. Restore the job, which commits it, or use 'fkinspect commit'.", c)
	case t.Sink == nil && t.TwoPhase():
		return "It is a two-phase transaction, whose outcome something outside Kafka decides and may have promised."
	case t.Sink == nil && mayBeFlinks(t.Entry):
		return "Its id may be a legacy FlinkKafkaProducer's, whose checkpoints cannot be read. If it is, restore the job instead: aborting can lose records."
	case t.Sink == nil:
		return ""
	case c == nil:
		return "It is a Flink transaction, and only the job's latest checkpoint can tell whether aborting it loses records. " +
			"Add --checkpoint with the job's directory, which is named by its job id and lies in execution.checkpointing.dir."
	}
	if doubt := p.unfit(t.Name.Prefix); doubt != "" {
		return doubt
	}

	successor := slices.ContainsFunc(p.lanes[lane{t.Name.Prefix, t.Name.Subtask}], func(s slot) bool { return s.n > t.Name.N })
	switch pooling := c.Pools(t.Name.Prefix) || t.Sink.Pooling; {
	case !pooling && t.Name.N <= c.ID:
		return fmt.Sprintf("It is numbered within %s, which does not hold it, so they come from different runs of the job.", c)
	case (successor || pooling) && !c.Latest:
		// A sink takes its next id as it pre-commits. Pooled ids do not show their order.
		return fmt.Sprintf("A checkpoint after %s may have promised it. Give the job's own directory with --checkpoint, to show that there is none.", c)
	default:
		return p.untied(t.Name.Prefix, pooling)
	}
}

// unfit says why the checkpoint cannot speak for the job under a prefix, or returns "".
func (p *planner) unfit(prefix string) string {
	c := p.checkpoint
	if doubt := p.unreadable(); doubt != "" {
		return doubt
	}
	if !slices.Contains(c.Prefixes, prefix) {
		return fmt.Sprintf("No sink in %s has the prefix %s, so it is another job's.", c, prefix)
	}
	if c.Newer != "" {
		return fmt.Sprintf("There is a newer checkpoint than %s: %s.", c, c.Newer)
	}
	if later := p.superseded(prefix); later != "" {
		return later
	}
	if _, known := p.staleness[prefix]; !known {
		p.staleness[prefix] = ""
		if id := p.laterCommit(prefix); id != "" {
			p.staleness[prefix] = fmt.Sprintf("The job went on after %s: it has since committed %s. Give its latest checkpoint.", c, id)
		}
	}
	return p.staleness[prefix]
}

// unreadable says which of the checkpoint's transactions cannot be read, or returns "".
func (p *planner) unreadable() string {
	if gaps := p.checkpoint.Gaps(checkpoint.Transactions); len(gaps) > 0 {
		return fmt.Sprintf("Part of %s cannot be read: %s: %s.", p.checkpoint, gaps[0].Scope, gaps[0].Detail)
	}
	return ""
}
