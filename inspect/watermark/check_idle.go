package watermark

import (
	"fmt"

	"example.com/fkinspect/inspect"
)

// idleCheck reports a partition that has gone quiet while others go on. It must
// not flag one that has a backlog, is behind an open transaction or is still
// being written with old event times: idleness would make those records late.
// Markers carry the broker's time, and do not count as life.
var idleCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "watermark-idle",
		Article: "idle-partition",
		Finds:   "A partition trails the others by --idle-after, and has no backlog.",
	},
	Judge: eachIn(Idle, func(a *Assessment, v *verdict, f *inspect.Finding) {
		f.Summary = fmt.Sprintf("%s is %s behind the newest partition, and has nothing more to read.", v.Partition, inspect.Span(v.trail))
		if a.Watched > 0 {
			f.Note("unchanged for", inspect.Span(a.Watched))
		}
		a.settle(v, f)
	}),
}
