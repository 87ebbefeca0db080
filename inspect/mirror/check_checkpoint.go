package mirror

import (
	"fmt"

	"example.com/fkinspect/inspect"
)

// checkpointCheck reports a checkpoint whose state has seen more than the standby
// has. It must not flag a position that only markers separate from the last copy.
var checkpointCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "mirror-checkpoint-ahead",
		Article: "region-failover-gap",
		Finds:   "A checkpoint has read input, or promised output, that has not reached the standby.",
	},
	Judge: func(s *Snapshot) []inspect.Finding {
		if s.Checkpoint == nil {
			return nil
		}
		var findings []inspect.Finding
		for _, p := range s.Positions {
			f := p.finding()
			if wordInput(s, p, &f); f.Summary != "" {
				findings = append(findings, f)
			}
		}
		if n := len(s.Checkpoint.Transactions); n > 0 && s.PrimaryDown {
			f := Pair{}.finding()
			f.Severity = inspect.Info
			as(&f, "output")
			f.Summary = fmt.Sprintf("Checkpoint %d promised %s on the primary. The standby cannot show whether their records arrived.",
				s.Checkpoint.ID, inspect.Count(n, "transaction"))
			f.Suspect("They did not if an output partition's last record is older than the checkpoint's _metadata file.")
			findings = append(findings, f)
		}
		return append(findings, eachCopy(wordOutput)(s)...)
	},
}

func wordInput(s *Snapshot, p *Position, f *inspect.Finding) {
	if p.Group != "" || p.Offset == nil {
		return
	}
	as(f, "input")
	recorded, isRecorded := p.recorded()
	switch {
	case p.Ahead > 0:
		f.Summary = fmt.Sprintf("Checkpoint %d is ahead of the mirror: it has read %s of %s that the standby lacks.",
			s.Checkpoint.ID, Lag{Records: p.Ahead, Exactness: p.Lag().Exactness}.records(), p.Partition)
	case p.Source == nil && isRecorded && *p.Offset > recorded+1:
		f.Summary = fmt.Sprintf("Checkpoint %d seems ahead of the mirror: it has read %s of %s beyond the last that is recorded as copied.",
			s.Checkpoint.ID, inspect.Count(*p.Offset-recorded-1, "offset"), p.Partition)
		f.Suspect("MirrorMaker records its position once a minute, even without the primary. Look again after that.")
	}
	f.Note("checkpoint's offset", fmt.Sprint(*p.Offset))
}

func wordOutput(s *Snapshot, c *Copy, f *inspect.Finding) {
	b := c.Backlog
	switch {
	case b == nil:
		return
	case b.Promised > 0:
		amount := inspect.Count(b.Promised, "record")
		if b.Unread > 0 {
			amount = "at least " + amount
		}
		f.Summary = fmt.Sprintf("The standby lacks %s that checkpoint %d promised to %s. A job restored from it will not write them again.",
			amount, s.Checkpoint.ID, c.Partition)
	case b.Unread > 0 && len(s.Checkpoint.Transactions) > 0 && c.Transactional() && !c.Held():
		f.Summary = fmt.Sprintf("The backlog of %s is too long to search for what checkpoint %d promised.", c.Partition, s.Checkpoint.ID)
		f.Suspect("If the job writes to this topic, look again once the mirror has caught up.")
	default:
		return
	}
	as(f, "output")
	f.Note("uncopied in all", c.Lag().records())
}
