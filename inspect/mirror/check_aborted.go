package mirror

import (
	"fmt"

	"example.com/fkinspect/inspect"
)

// abortedCheck reports a mirror that copies uncommitted records. It needs proof,
// so it does not flag aborts that the mirror skipped, nor an aborted record that
// is on the standby because the job wrote the same again and committed it.
var abortedCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "mirror-copies-aborted",
		Article: "mirror-copies-aborted",
		Finds:   "The mirror reads uncommitted, so an exactly-once sink's aborted records become real ones on the standby.",
	},
	Judge: eachCopy(func(_ *Snapshot, c *Copy, f *inspect.Finding) {
		switch proof := c.Uncommitted; {
		case proof == nil:
		case proof.Aborted:
			as(f, "aborted")
			f.Severity = inspect.Critical
			f.Summary = fmt.Sprintf("The record at offset %d of %s was aborted, and is an ordinary record in %s.", proof.Offset, c.Partition, c.Of.Target)
		default:
			f.Summary = fmt.Sprintf("The mirror has copied %s up to offset %d, past a transaction that is still open. If that aborts, the standby keeps its records.",
				c.Partition, proof.Offset)
			f.Note("last stable offset", fmt.Sprint(c.Source.Stable))
		}
	}),
}
