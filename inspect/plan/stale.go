package plan

import (
	"fmt"
	"slices"
	"time"

	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/txn"
)

// A timeline places a checkpoint among the transactions of one of its sinks.
// The file has no clock, so the transactions that it promises stand in for one.
type timeline struct {
	id      int64
	pooling bool
	fates   map[string]checkpoint.Fate
	// began holds when each subtask's last promised transaction began, and first the earliest of any.
	began map[int32]time.Time
	first time.Time
}

func (p *planner) timeline(prefix string) timeline {
	line := timeline{id: p.checkpoint.ID, pooling: p.checkpoint.Pools(prefix), fates: map[string]checkpoint.Fate{}, began: map[int32]time.Time{}}
	for _, t := range promisedUnder(p.checkpoint, prefix) {
		name, _ := txn.ParseName(t.ID)
		line.fates[t.ID] = t.FateAmong(p.ids)
		switch start := p.ids[t.ID].Start; line.fates[t.ID] {
		case checkpoint.Owed, checkpoint.Committed, checkpoint.Aborted:
			if start.After(line.began[name.Subtask]) {
				line.began[name.Subtask] = start
			}
			if line.first.IsZero() || start.Before(line.first) {
				line.first = start
			}
		case checkpoint.Erased:
			// A pooled id that is in use again leaves nothing to compare with, so any commit may be later.
			if _, known := line.began[name.Subtask]; line.pooling && !known {
				line.began[name.Subtask] = time.Time{}
			}
		}
	}
	return line
}

// precedes reports whether the checkpoint came before the one that committed this id.
func (line timeline) precedes(subtask int32, s slot) bool {
	if fate, promised := line.fates[s.ID]; promised {
		return fate != checkpoint.Committed
	}
	if began, known := line.began[subtask]; known && s.Start.After(began) {
		return true
	}
	// An earlier run of the job may have left higher numbers behind.
	return !line.pooling && s.n > line.id && !s.Start.Before(line.first)
}

// laterCommit returns the lowest id under the prefix that a later checkpoint has committed, or "".
func (p *planner) laterCommit(prefix string) (id string) {
	line := p.timeline(prefix)
	for l, slots := range p.lanes {
		for _, s := range slots {
			if l.prefix == prefix && s.State.Committed() && line.precedes(l.subtask, s) && (id == "" || s.ID < id) {
				id = s.ID
			}
		}
	}
	return id
}

// untied says why the ids that the checkpoint holds do not tie it to the run that
// this cluster last saw, or returns "". Reuse erases the commits that would show a later one.
func (p *planner) untied(prefix string, pooling bool) string {
	// A commit of transaction version 2, and then the start of a checkpoint that never completed.
	const stepsSinceLatest = 2
	promised := promisedUnder(p.checkpoint, prefix)
	if pooling && len(promised) == 0 {
		return fmt.Sprintf("Its ids are pooled, and %s holds none of them, so nothing shows that the job did not go on afterwards.", p.checkpoint)
	}
	for _, t := range promised {
		fate, now := t.FateAmong(p.ids), p.ids[t.ID]
		if fate == checkpoint.Expired {
			return fmt.Sprintf("This cluster does not have %s as %s knows it, so that is another cluster's, or long out of date.", t.ID, p.checkpoint)
		}
		// A restore may initialise an id that it has committed. Only a run from an earlier state writes to one.
		reused := fate == checkpoint.Erased && now.State != txn.Empty
		if pooling {
			reused = int(now.Epoch)-int(t.Epoch) > stepsSinceLatest
		}
		if reused {
			return fmt.Sprintf("The job went on or restarted after %s: %s has been used again. Give its latest checkpoint.", p.checkpoint, t.ID)
		}
	}
	return ""
}

func promisedUnder(c *checkpoint.Checkpoint, prefix string) []checkpoint.Transaction {
	if c == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Transactions), func(t checkpoint.Transaction) bool {
		name, _ := txn.ParseName(t.ID)
		return name.Prefix != prefix
	})
}
