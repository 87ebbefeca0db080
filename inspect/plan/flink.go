package plan

import (
	"fmt"

	"example.com/fkinspect/inspect/job"
)

// mayCommit says which of Flink's jobs may still commit under the prefix, or
// returns "". No flag overrides it: only a job that has ended is safe.
func (p *planner) mayCommit(prefix string) string {
	if j := p.Flink.Of(prefix); j != nil && !j.State.Ended() {
		return fmt.Sprintf("Flink says that %s (%s) is %s, so it may still commit. Stop it first.", j.Label(), j.ID, j.State)
	}
	if p.Flink != nil && len(p.Flink.Unplaced) > 0 {
		j := p.Flink.Unplaced[0]
		return fmt.Sprintf("Flink says that %s (%s) is %s, and the transaction may be its own: %s. Stop it, or name the right job with --job.",
			j.Label(), j.ID, j.State, j.Why)
	}
	return ""
}

// superseded says that Flink knows of a later checkpoint or savepoint of the job under the prefix, or returns "".
func (p *planner) superseded(prefix string) string {
	if latest := p.restorable(prefix); latest != nil && latest.ID > p.checkpoint.ID {
		return fmt.Sprintf("Flink says that %s went on after %s, to checkpoint or savepoint %d. Give that one.", p.Flink.Of(prefix).Label(), p.checkpoint, latest.ID)
	}
	return ""
}

// restorable returns the latest checkpoint or savepoint that Flink knows of for the job under the prefix, or nil.
func (p *planner) restorable(prefix string) *job.Checkpoint {
	if j := p.Flink.Of(prefix); j != nil && j.Checkpoints != nil {
		return j.Checkpoints.Restorable()
	}
	return nil
}
