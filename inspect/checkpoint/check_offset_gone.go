package checkpoint

import (
	"fmt"

	"example.com/fkinspect/inspect"
)

// offsetGoneCheck reports a source offset outside its log. It must not flag one
// at the very start or end of the log, one beyond the last stable offset, which
// a read_uncommitted source reaches, or a partition that was never read.
var offsetGoneCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "checkpoint-offset-gone",
		Article: "offset-out-of-range",
		Finds:   "A source offset in the checkpoint lies outside its partition's log.",
	},
	Judge: func(s *Snapshot) []inspect.Finding {
		var findings []inspect.Finding
		for _, o := range s.Offsets {
			if f, gone := s.judgeOffset(o); gone {
				findings = append(findings, f)
			}
		}
		return findings
	},
}

func (s *Snapshot) judgeOffset(o Offset) (f inspect.Finding, gone bool) {
	f = inspect.Finding{Severity: inspect.Critical, Confidence: inspect.Confirmed}
	var where string
	switch bounds, read := s.Bounds[o.Partition]; {
	case s.Missing[o.Partition]:
		where, f.Confidence = "missing", inspect.Suspected
		f.Summary = fmt.Sprintf("This cluster has no %s partition %d, which a job restored from %s will wait for.", o.Topic, o.Number, s)
		f.Settle = "A checkpoint does not name its cluster. This is certain if the job's source reads from this one."
	case !read || o.Next == nil:
		return f, false
	case *o.Next < bounds.Start:
		where = "before"
		f.Summary = fmt.Sprintf("%s partition %d now starts at offset %d, and %s resumes at %d. The %s in between can no longer be read.",
			o.Topic, o.Number, bounds.Start, s, *o.Next, inspect.Count(bounds.Start-*o.Next, "offset"))
	case *o.Next > bounds.End:
		where = "after"
		f.Summary = fmt.Sprintf("%s partition %d ends at offset %d, and %s resumes at %d.", o.Topic, o.Number, bounds.End, s, *o.Next)
	default:
		return f, false
	}
	f.Subject = inspect.Subject{Topic: o.Topic, Partition: new(o.Number)}
	f.Problem, f.Names = where+" "+o.Topic, map[string]string{"where": where}
	f.Note("source", o.Operator)
	return f, true
}
