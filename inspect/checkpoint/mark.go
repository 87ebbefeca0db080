package checkpoint

import (
	"slices"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

// Mark says of each open transaction whether the checkpoint has promised it,
// and makes the findings lead to the command that suits. A transaction stays
// unmarked if it is another job's, or if a promise of it could have been missed.
func (c *Checkpoint) Mark(rows []txn.Row, findings []inspect.Finding) {
	complete := c.Newer == "" && len(c.Gaps(Transactions)) == 0
	owed := map[int64]bool{}
	for i, row := range rows {
		var id string
		if row.TransactionalID != nil {
			id = *row.TransactionalID
		}
		if held := c.Holds(id, row.ProducerID, row.Epoch); held || complete && slices.Contains(c.Prefixes, row.Prefix) {
			rows[i].Owed, owed[row.ProducerID] = &held, held
		}
	}
	for i := range findings {
		f := &findings[i]
		if f.Subject.ProducerID == nil {
			continue
		}
		held, marked := owed[*f.Subject.ProducerID]
		aborts := len(f.Next) > 0 && f.Next[0] == "abort"
		switch {
		case held:
			f.Problem += " (owed)"
			f.Note("owed", "yes, "+c.String()+" has promised it")
			if aborts {
				f.Next = []string{"commit", "--checkpoint", c.Path, "--dry-run"}
			}
		case marked:
			f.Note("owed", "not by "+c.String())
			if aborts {
				f.Next = append(f.Next, "--checkpoint", c.Path)
			}
		}
	}
}
