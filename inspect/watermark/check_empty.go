package watermark

import (
	"fmt"

	"example.com/fkinspect/inspect"
)

// emptyCheck reports a partition that gives a job no event time at all. Markers
// and aborted records leave it empty, and so does retention: Flink does not
// checkpoint watermarks. It must not flag a partition whose first records are
// on their way, or a source that is empty as a whole, which idleness cannot help.
var emptyCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "watermark-empty",
		Article: "idle-partition",
		Finds:   "A partition has no records, while others have.",
	},
	Judge: func(a *Assessment) []inspect.Finding {
		if len(a.inState(Empty)) == len(a.verdicts) {
			return nil
		}
		return eachIn(Empty, func(a *Assessment, v *verdict, f *inspect.Finding) {
			switch {
			case v.Bounds.End == 0:
				f.Summary = fmt.Sprintf("%s has never had a record, so it has no event time.", v.Partition)
			case v.Bounds.Start == v.Bounds.End:
				f.Summary = fmt.Sprintf("%s has had no record for as long as the topic keeps them.", v.Partition)
			default:
				f.Summary = fmt.Sprintf("%s holds only markers and aborted records, so it has no event time.", v.Partition)
			}
			a.settle(v, f)
		})(a)
	},
}
