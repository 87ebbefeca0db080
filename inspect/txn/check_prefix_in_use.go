package txn

import (
	"fmt"

	"example.com/fkinspect/inspect"
)

// inUseCheck stops a deploy under a prefix that another job is using. It must
// not stop one because of old ids, which stay for a week, nor stop the upgrade
// of the job that is using it.
var inUseCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "prefix-in-use",
		Article: "transactional-id-collision",
		Finds:   "Another job is using the prefix of a job that is about to be deployed.",
	},
	Judge: eachGated(func(a *Assessment, s *Sink, f *inspect.Finding) bool {
		f.Severity, f.Next = inspect.Critical, a.gateArgs(true)
		if !s.LastStart.IsZero() {
			f.Note("last transaction began", inspect.Span(a.since(s.LastStart))+" ago")
		}
		s.noteInterval(f)
		s.noteTopics(f)
		if s.nameJob(f); s.Job != nil {
			f.Note("Flink", s.Job.Standing())
		}

		switch {
		case a.Deploy.Upgrade:
			f.Summary = fmt.Sprintf("The job under prefix %s writes none of the topics given, so it is not the job that is being replaced.", s.Prefix)
			f.Names, f.Next = map[string]string{"other_topics": "yes"}, []string{"txn", "--ids"}
			if s.Life == Unsettled {
				f.Suspect("It may have just stopped. Watch for longer with --observe.")
			}
			return a.writesElsewhere(s) && (s.Life == Running || s.Life == Unsettled && len(s.Open) > 0)
		case s.Life == Running:
			f.Summary = fmt.Sprintf("A running job is using prefix %s.", s.Prefix)
		case s.Life == Unsettled:
			f.Summary = fmt.Sprintf("A job under prefix %s is running, or stopped too recently to tell.", s.Prefix)
			f.Suspect("Give --observe three checkpoint intervals. If the ids do not show the interval, give --checkpoint-interval too.")
		case s.Life == Stopped:
			f.Summary = fmt.Sprintf("Prefix %s was used by a job that has stopped and left nothing open.", s.Prefix)
			f.Severity, f.Names, f.Next = inspect.Info, map[string]string{"stopped": "yes"}, nil
		default:
			return false // txn-zombie or prefix-restart-loop says more
		}
		return true
	}),
}
