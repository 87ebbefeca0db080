package mirror

import (
	"slices"
	"time"

	"example.com/fkinspect/inspect"
)

// A Position is where a group or a checkpoint's source stands in one partition,
// and where it must start on the standby.
type Position struct {
	*Copy
	Reader
	// Offset is the next to read on the primary. It is nil if nothing has been
	// read, or if the primary cannot say and MirrorMaker has not passed it on.
	Offset *int64

	// Start is nil if the standby's partition could not be read. Starting there skips nothing.
	Start     *int64
	Exactness inspect.Exactness
	// Ahead counts the committed records before Offset that the standby lacks.
	Ahead int64
}

// A Reader is a group, or else the name of a source operator in the checkpoint.
type Reader struct {
	Group    string `json:"group,omitempty"`
	Operator string `json:"operator,omitempty"`
}

// StartAt sets the start, within the standby's log.
func (p *Position) StartAt(offset int64, exactness inspect.Exactness) {
	p.Start, p.Exactness = new(min(max(offset, p.Target.Start), p.Target.ReadableEnd())), exactness
}

// Anchor returns the latest offset on the standby that MirrorMaker's own topics
// show to be at or before the position, or else the start of the log.
//
// After a crash the mirror copies some records again. A sync from then is
// ignored, because later records may be on the standby only from the first time.
func (p *Position) Anchor(translations []Translation) int64 {
	anchor := p.Target.Start
	if _, current := p.newestSync(); p.Offset == nil || len(p.Syncs) > 0 && !current {
		return anchor
	}
	offer := func(offset int64) { anchor = max(anchor, offset) }
	furthest := int64(-1)
	for _, sync := range p.Syncs {
		switch {
		case sync.Source <= furthest && p.Last != nil && p.Last.Restamped:
			return anchor // without timestamps, nothing shows where the second copy overtook the first
		case sync.Source <= furthest:
			continue
		case sync.Source == *p.Offset:
			offer(sync.Target)
		case sync.Source < *p.Offset:
			offer(sync.Target + 1) // extrapolating any further could skip
		}
		furthest = sync.Source
	}
	// MirrorMaker's translations come from the same syncs, those of a second copy included.
	// One that points past the end is about an earlier log, and so may the others be.
	pastEnd := func(t Translation) bool { return t.Target > p.Target.End }
	if anchor == p.Target.Start && !p.Truncated && !slices.ContainsFunc(translations, pastEnd) {
		for _, t := range translations {
			if t.Source <= *p.Offset {
				offer(t.Target)
			}
		}
	}
	return anchor
}

// OldestTranslation returns the first of these that points into the target's log.
func (c *Copy) OldestTranslation(translations []Translation) (Translation, bool) {
	i := slices.IndexFunc(translations, func(t Translation) bool { return t.Target > c.Target.Start && t.Target <= c.Target.End })
	if i < 0 {
		return Translation{}, false
	}
	return translations[i], true
}

// Predates reports whether a translation is older than a record that it counts as
// read. The copy has then been created again since, and MirrorMaker goes on
// translating into the log that is gone.
func (t Translation) Predates(r Record) bool {
	const clocksDiffer = 5 * time.Second
	return r.Offset < t.Target && r.Time().Sub(t.At) > clocksDiffer
}

// Replays reports whether the syncs show a second copy, after this target offset, of records before the position.
func (p *Position) Replays(start int64) bool {
	return slices.ContainsFunc(p.Syncs, func(s Sync) bool { return s.Target >= start && s.Source < *p.Offset })
}

// LatestTranslation returns MirrorMaker's last word on a group in a partition of the standby.
func (l *Ledger) LatestTranslation(group string, target inspect.Partition) (Translation, bool) {
	for _, t := range slices.Backward(l.Translations[target]) {
		if t.Group == group {
			return t, true
		}
	}
	return Translation{}, false
}
