package partitions

import (
	"fmt"
	"slices"
	"strings"

	"example.com/fkinspect/inspect"
)

// Checks lists every check of a group's partitions.
var Checks = inspect.Checks[*Assessment]{
	overrunCheck,
	expiringCheck,
	undiscoveredCheck,
	blockedCheck,
	stalledCheck,
	laggingCheck,
	skewCheck,
}

// eachPlace returns a judge that words a finding for each place that matches.
// A group's findings share a problem unless word tells them apart, and the longest wait comes first.
func eachPlace(matches func(*place) bool, word func(*place, *inspect.Finding)) func(*Assessment) []inspect.Finding {
	return func(a *Assessment) []inspect.Finding {
		byReader := make([][]inspect.Finding, len(a.readers))
		for i, r := range a.readers {
			places := r.longestWaiting(matches)
			byReader[i] = make([]inspect.Finding, len(places))
			for j, p := range places {
				f := p.finding()
				word(p, &f)
				f.Problem = strings.TrimSpace(fmt.Sprintf("%s %s %s %s", r.Name, f.Severity, f.Confidence, f.Problem))
				if r.abandoned {
					f.Severity, f.Problem = inspect.Info, "abandoned groups"
					f.Summary += " The group looks abandoned. If it is not, name it with 'fkinspect partitions --group'."
				}
				byReader[i][j] = f
			}
		}
		return slices.Concat(byReader...)
	}
}

func (p *place) finding() inspect.Finding {
	f := inspect.Finding{
		Severity:   inspect.Warning,
		Confidence: p.confidence(),
		Subject:    inspect.Subject{Group: p.reader.Name, Topic: p.Topic, Partition: &p.Number},
	}
	if p.Committed != NoCommit {
		f.Note("committed", fmt.Sprint(p.Committed))
	}
	f.Note("log", fmt.Sprint(p.Bounds.Start)+" to "+fmt.Sprint(p.Bounds.End))
	reading := p.reader.snapshot.Reading
	if split, reads := reading.Split(p.Partition); reads {
		f.Subject.JobID, f.Subject.Job = reading.Job.ID, reading.Job.Name
		if split.Next > 0 {
			f.Note(reading.Job.Label(), "has read up to "+fmt.Sprint(split.Next))
		}
	}
	return f
}

// noteWait adds the clock that the wait was measured by, and the group's commits.
func (p *place) noteWait(f *inspect.Finding) {
	if p.sure() {
		f.Note("readable since", inspect.Moment(p.since)+" by the broker's clock")
	} else {
		f.Note("stamped", inspect.Moment(p.since)+" by the records' own timestamps")
		f.Settle = "The timestamps may be event times, which say nothing of when the records arrived. " +
			"Watch for longer than one checkpoint with --observe: a reader that keeps up clears its backlog."
	}
	switch c := p.reader.cadence; {
	case c.interval > 0:
		f.Note("commits", "about every "+inspect.Span(c.interval))
	case !c.checkpointed.IsZero():
		f.Note("checkpoints", "about every "+inspect.Span(p.reader.snapshot.Reading.Job.Pace()))
	case !c.last.IsZero():
		f.Note("last commit", inspect.Moment(c.last))
	default:
		f.Note("checkpoint interval", "unknown, so keep --max-lag above it")
	}
}

// Size words the number of records: "1 record", "up to 1,200 records".
func (b Backlog) Size() string {
	if b.Exactness == inspect.Exact {
		return inspect.Count(b.Records, "record")
	}
	return "up to " + inspect.Count(b.Records, "record")
}
