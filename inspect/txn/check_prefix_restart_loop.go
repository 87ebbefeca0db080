package txn

import (
	"fmt"

	"example.com/fkinspect/inspect"
)

// restartLoopCheck reports a job that keeps restarting and commits nothing. It
// must not flag one that has recovered, one that was restored from an old
// checkpoint, or an idle POOLING job, whose epoch rises at each checkpoint.
var restartLoopCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "prefix-restart-loop",
		Article: "restart-loop",
		Finds:   "The job under a prefix restarts again and again, and commits nothing.",
	},
	Judge: eachGated(func(a *Assessment, s *Sink, f *inspect.Finding) bool {
		if s.Life != Looping {
			return false
		}
		f.Severity = inspect.Critical
		f.Summary = fmt.Sprintf("The job under prefix %s keeps restarting, and commits nothing.", s.Prefix)
		f.Note("restarts since its last commit", fmt.Sprint("at least ", max(s.restartsSeen(), s.restartsRecorded())))
		if s.restartsSeen() == 0 {
			f.Suspect("It may have recovered or been cancelled since. Watch for longer with --observe.")
		}
		a.adviseDeploy(s, f)
		return true
	}),
}
