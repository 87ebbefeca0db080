package partitions

import (
	"fmt"

	"example.com/fkinspect/inspect"
)

// undiscoveredCheck reports a partition that holds records and that the group
// has never committed. Flink commits nothing for a partition until it has read
// from it, so the check must not flag one that is empty or holds only markers
// and aborted records, one whose records are newer than discovery and the last
// checkpoint, or one that the job's checkpoint knows.
var undiscoveredCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "partition-undiscovered",
		Article: "new-partitions-not-read",
		Finds:   "A partition holds records, and the group has never read it.",
	},
	Judge: eachPlace((*place).undiscovered, func(p *place, f *inspect.Finding) {
		f.Severity, f.Confidence = inspect.Critical, inspect.Suspected
		f.Summary = fmt.Sprintf("Group %s has never committed an offset on %s, which has had records for %s and holds %s.",
			p.reader.Name, p.Partition, inspect.Span(p.age()), p.Backlog.Size())
		if deletion := p.deletion(); deletion != "" {
			f.Summary += " " + deletion
		}
		if !p.reader.committedTopics[p.Topic] {
			f.Names, f.Problem = map[string]string{"whole_topic": "yes"}, "whole topic"
		}

		switch reading := p.reader.snapshot.Reading; {
		case p.reader.HasMembers && !p.missingFromCheckpoint():
			f.Severity = inspect.Info
			f.Settle = "The group has members, so it is not a Flink source's. Some clients commit nothing until a new record comes."
		case p.missingFromCheckpoint() && reading != nil && reading.Whole:
			f.Confidence = inspect.Confirmed
			f.Subject.JobID, f.Subject.Job = reading.Job.ID, reading.Job.Name
			f.Note(reading.Job.Label(), "has no split for it")
		case p.missingFromCheckpoint():
			f.Confidence = inspect.Confirmed
			f.Note("checkpoint", "has no split for it")
		case p.reader.snapshot.Splits != nil:
			f.Settle = "The checkpoint lacks it, but is partly unreadable, not the latest, or lacks partitions that the group does read."
		case reading != nil:
			f.Settle = "The job has no split for it, but does not run in full, or lacks partitions that the group does read."
		default:
			f.Settle = "A job that is still working through a backlog looks the same. Ask it with --flink, or give its latest checkpoint with --checkpoint."
		}
	}),
}

func (p *place) undiscovered() bool {
	return p.unassigned() && p.wait > p.reader.snapshot.DiscoveryInterval
}

// unassigned reports whether nothing shows that the group knows the partition.
func (p *place) unassigned() bool {
	return p.Committed == NoCommit && len(p.Later) == 0 && !p.reader.snapshot.knows(p.Partition)
}

// missingFromCheckpoint reports whether the job's own state lacks the partition.
func (p *place) missingFromCheckpoint() bool { return p.reader.inCheckpoint && p.unassigned() }
