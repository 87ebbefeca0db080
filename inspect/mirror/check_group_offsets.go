package mirror

import (
	"fmt"
	"time"

	"example.com/fkinspect/inspect"
)

// staleAfter is longer than MirrorMaker takes to notice a group, and than any usual checkpoint interval.
const staleAfter = 30 * time.Minute

// groupOffsetsCheck reports what a named group would do if it started from its
// offsets on the standby. It must not fail a run for the replay that MirrorMaker's
// translation always has, nor for a quiet group whose translation is old and right.
var groupOffsetsCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "mirror-group-offsets",
		Article: "mirror-group-offsets",
		Finds:   "A group's offsets on the standby are missing, stale or ahead of the data, or would replay records.",
	},
	Judge: func(s *Snapshot) []inspect.Finding {
		var findings []inspect.Finding
		for _, p := range s.Positions {
			commits, read := s.StandbyCommits[p.Group]
			if !read || p.Start == nil || p.Offset == nil && !s.PrimaryDown {
				continue
			}
			f := p.finding()
			f.Subject.Group, f.Problem = p.Group, p.Group
			if committed, ok := commits[p.TargetPartition()]; ok {
				wordCommit(s, p, committed, &f)
			} else {
				wordNoCommit(s, p, &f)
			}
			if f.Summary != "" {
				f.Note("safe start", fmt.Sprint(*p.Start))
				findings = append(findings, f)
			}
		}
		return findings
	},
}

func wordNoCommit(s *Snapshot, p *Position, f *inspect.Finding) {
	f.Summary = fmt.Sprintf("Group %s has no offset for %s on the standby", p.Group, p.TargetPartition())
	if _, translated := s.Ledger.LatestTranslation(p.Group, p.TargetPartition()); translated {
		as(f, "unsynced")
		f.Severity = inspect.Info // that is the default, and the translation survives the primary
		f.Summary += ", though MirrorMaker translates it."
		return
	}
	as(f, "missing")
	f.Summary += ", and MirrorMaker has not translated it."
	if s.StandbyHides && len(s.Ledger.Translations) == 0 {
		f.Suspect("ACLs hide topics on the standby, and MirrorMaker's checkpoints may be among them.")
	}
	if *p.Start == p.Target.Start && (p.Exactness == inspect.Exact || p.Target.Start == p.Target.End) {
		f.Severity = inspect.Info // it has read nothing that would be replayed
	}
}

func wordCommit(s *Snapshot, p *Position, committed int64, f *inspect.Finding) {
	subject := fmt.Sprintf("Group %s is at offset %d of %s", p.Group, committed, p.TargetPartition())
	translation, translated := s.Ledger.LatestTranslation(p.Group, p.TargetPartition())
	switch {
	case committed > p.Target.End:
		as(f, "ahead")
		f.Severity = inspect.Critical
		f.Summary = fmt.Sprintf("%s, which ends at %d.", subject, p.Target.End)
	case committed > *p.Start && p.Exactness == inspect.Exact:
		as(f, "ahead")
		f.Severity = inspect.Critical
		f.Summary = fmt.Sprintf("%s, and from there would skip %s that it has not read on the primary.", subject, inspect.Count(committed-*p.Start, "offset"))
	case committed > *p.Start && translated && committed > translation.Target && !s.PrimaryDown:
		as(f, "ahead")
		f.Summary = fmt.Sprintf("%s, beyond MirrorMaker's own translation, and may skip records from there.", subject)
		f.Suspect("Check whether the group was rewound on the primary, or already runs on the standby.")
	case committed < *p.Start && translated && p.Offset != nil && translation.Source < *p.Offset && s.At.Sub(translation.At) > staleAfter:
		as(f, "stale")
		f.Summary = fmt.Sprintf("%s, which was translated %s ago and would replay %s.",
			subject, inspect.Span(s.At.Sub(translation.At)), inspect.Count(*p.Start-committed, "offset"))
		if *p.Start-committed <= defaultSyncInterval {
			f.Severity = inspect.Info
		}
	case committed < *p.Start:
		as(f, "replay")
		f.Severity = inspect.Info
		f.Summary = fmt.Sprintf("%s, and from there would replay %s.", subject, inspect.Count(*p.Start-committed, "offset"))
	}
}

// defaultSyncInterval is how many records MirrorMaker copies between syncs, and so cannot tell apart.
const defaultSyncInterval = 101
