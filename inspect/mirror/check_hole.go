package mirror

import (
	"fmt"

	"example.com/fkinspect/inspect"
)

// markerSlack is how many offsets in a row may be the markers of one checkpoint, and hold no record.
const markerSlack = 32

// holeCheck reports records that the mirror has passed without copying. It must
// not flag what the standby's own retention or compaction removed, a log that
// began late before the mirror did, nor the offsets of markers and aborted records.
var holeCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "mirror-hole",
		Article: "mirror-hole",
		Finds:   "The standby lacks records that the mirror will never copy: retention overtook it, or the source was recreated.",
	},
	Judge: eachCopy(func(_ *Snapshot, c *Copy, f *inspect.Finding) {
		f.Severity = inspect.Critical
		switch {
		case c.mismatch() == recreated:
			wordRecreated(c, f)
		case c.deleted() > 0 || c.lostUncounted():
			wordOvertaken(c, f)
		case c.Head.Skipped:
			wordSkipped(c, f)
		case c.Match() != nil:
			wordJump(c, f)
		}
	}),
}

const compareByHand = "Compare a sequence number or a key in the records on both sides of the place."

func wordRecreated(c *Copy, f *inspect.Finding) {
	as(f, "recreated")
	f.Summary = fmt.Sprintf("%s was deleted and created again: the standby's last record is from an earlier log.", c.Partition)
	f.Note("end offset", fmt.Sprint(c.Source.End))
	if recorded, ok := c.recorded(); ok {
		f.Note("MirrorMaker resumes at", fmt.Sprint(recorded+1))
	} else {
		f.Suspect("Check that the standby's topic is a copy of this one, and that nothing else writes to it.")
	}
}

func wordOvertaken(c *Copy, f *inspect.Finding) {
	as(f, "overtaken")
	f.Note("log starts at", fmt.Sprint(c.Source.Start))
	deleted := c.deleted()
	if deleted == 0 {
		f.Severity = inspect.Warning
		f.Summary = fmt.Sprintf("Retention has deleted the last copied record of %s, and perhaps later ones that were never copied.", c.Partition)
		f.Suspect(compareByHand)
		return
	}
	f.Summary = fmt.Sprintf("Retention deleted %s of %s before the mirror had copied them.", inspect.Count(deleted, "offset"), c.Partition)
	f.Note("last copied offset", fmt.Sprint(c.Source.Start-deleted-1))
	mayBeMarkers := c.Head.Record == nil || c.Transactional()
	if _, _, counted := c.sinceSync(); mayBeMarkers || !counted {
		f.Suspect("They may be markers or aborted records, or copied and not yet recorded. " + compareByHand)
	}
	if mayBeMarkers && deleted <= markerSlack {
		f.Severity = inspect.Info
	}
}

func wordSkipped(c *Copy, f *inspect.Finding) {
	as(f, "skipped")
	f.Summary = fmt.Sprintf("The first record of %s, at offset %d, is not on the standby, though the mirror has passed it.", c.Partition, c.Head.Offset)
	if resumed := c.Head.Resumed; resumed != nil {
		f.Summary = fmt.Sprintf("The mirror skipped offsets %d to %d of %s, which the primary still has.", c.Head.Offset, *resumed-1, c.Partition)
	}
	f.Note("standby's log starts at", fmt.Sprint(c.Target.Start))
	if c.Of.TargetSettings == nil {
		f.Suspect("Compaction on the standby looks the same. Check the cleanup.policy of " + c.Of.Target + ".")
	}
}

// wordJump reports the one trace that retention leaves once the mirror has
// resumed: between two syncs, the source advanced further than the target.
func wordJump(c *Copy, f *inspect.Finding) {
	if c.Of.SourceSettings == nil || c.Of.SourceSettings.Compacted() {
		return
	}
	first := c.Source.Start
	if c.Head.Record != nil {
		first = c.Head.Offset
	}
	for i := len(c.Syncs) - 1; i > 0 && f.Summary == ""; i-- {
		from, to := c.Syncs[i-1], c.Syncs[i]
		jumped := (to.Source - from.Source) - (to.Target - from.Target)
		if jumped <= 0 || to.Source > first || to.Target <= max(from.Target, c.Target.Start) {
			continue
		}
		// Landing on the very start of the log is what a reset does. Elsewhere, an aborted transaction looks the same.
		landed := to.Source >= c.Source.Start
		if certain := landed && !c.Transactional(); !certain {
			if jumped <= markerSlack || !landed && c.Transactional() {
				continue
			}
			f.Severity = inspect.Warning
			f.Suspect("An aborted transaction leaves the same jump. " + compareByHand)
		}
		as(f, "overtaken")
		f.Summary = fmt.Sprintf("Retention overtook the mirror on %s: it skipped %s before offset %d.", c.Partition, inspect.Count(jumped, "offset"), to.Source)
		f.Note("hole on the standby before offset", fmt.Sprint(to.Target))
	}
}
