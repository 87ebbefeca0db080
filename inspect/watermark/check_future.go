package watermark

import (
	"cmp"
	"fmt"
	"strconv"

	"example.com/fkinspect/inspect"
)

// futureCheck reports a record whose time is far in the future. It must not flag
// a clock that is a little fast, local time without a zone, or an aborted record.
var futureCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "watermark-future",
		Article: "future-timestamps",
		Finds:   "A record's event time is far in the future.",
	},
	Judge: func(a *Assessment) []inspect.Finding {
		var findings []inspect.Finding
		for _, v := range a.verdicts {
			stamp := cmp.Or(v.Sample.Future, v.Unread)
			if stamp == nil {
				continue
			}
			offset := strconv.FormatInt(stamp.Offset, 10)
			f := a.finding(v.Topic)
			f.Subject.Partition, f.Problem, f.Names["offset"] = &v.Number, v.Topic, offset
			f.Severity, f.Confidence = inspect.Critical, inspect.Confirmed
			f.Summary = fmt.Sprintf("The record at offset %s of %s is stamped %s. Once no other partition holds the watermark back, "+
				"it would leap there and make all later records late, unless the job filters that record.",
				offset, v.Partition, inspect.Moment(stamp.Time))
			f.Note("offset", offset)
			if a.Group != "" && stamp == v.Unread {
				f.Note("group "+a.Group, "has not committed it yet")
			} else if a.Group != "" {
				f.Note("group "+a.Group, "has read it")
			}
			findings = append(findings, f)
		}
		return findings
	},
}
