package mirror

import "slices"

// SetSyncs keeps the syncs that are about the target's present log. Once its topic
// has been created again, or has lost its end, earlier ones point at other records.
func (c *Copy) SetSyncs(all []Sync) {
	c.Syncs = all
	for i := 1; i < len(all); i++ {
		if all[i].Target <= all[i-1].Target && all[i] != all[i-1] {
			c.Syncs, c.Truncated = all[i:], true
		}
	}
}

// Hints lists source offsets at or before the last copied record, if the source
// has not been created again since.
func (c *Copy) Hints() []int64 {
	var hints []int64
	if c.Flushed != nil {
		hints = append(hints, *c.Flushed)
	}
	if sync, ok := c.newestSync(); ok {
		hints = append(hints, sync.Source)
	}
	if c.Before != nil && c.Before.Backlog != nil && c.Before.Backlog.Match != nil {
		hints = append(hints, c.Before.Backlog.Match.Offset)
	}
	return hints
}

// newestSync returns the last sync, unless it points beyond the target's log.
func (c *Copy) newestSync() (Sync, bool) {
	if len(c.Syncs) == 0 || c.Target == nil || c.Syncs[len(c.Syncs)-1].Target >= c.Target.End {
		return Sync{}, false
	}
	return c.Syncs[len(c.Syncs)-1], true
}

// sinceSync counts the records that the target has after that of the newest sync.
// That is not known if markers take up some of its offsets.
func (c *Copy) sinceSync() (sync Sync, records int64, ok bool) {
	sync, ok = c.newestSync()
	if !ok || c.Last == nil || c.Last.Transactional || c.Last.Offset < sync.Target {
		return Sync{}, 0, false
	}
	return sync, c.Last.Offset - sync.Target, true
}

// Place says where among identical records the last copied one is: skip records after an offset.
func (c *Copy) Place() (from, skip int64, ok bool) {
	if c.Last.Transactional && c.Flushed != nil { // an exactly-once mirror commits its offset with its records
		return *c.Flushed, 0, *c.Flushed >= c.Source.Start
	}
	sync, records, ok := c.sinceSync()
	return sync.Source, records, ok && sync.Source >= c.Source.Start && !c.Of.SourceSettings.Compacted()
}

// recorded returns the furthest source offset that MirrorMaker's own topics show as copied.
func (c *Copy) recorded() (int64, bool) {
	offsets := c.Hints()
	if sync, records, ok := c.sinceSync(); ok {
		offsets = append(offsets, sync.Source+records)
	}
	if len(offsets) == 0 {
		return 0, false
	}
	return slices.Max(offsets), true
}

// Rewound reports whether the syncs show the mirror copying again what it had copied before.
func (c *Copy) Rewound(reached int64) bool {
	return slices.ContainsFunc(c.Syncs, func(s Sync) bool { return s.Source > reached })
}

// Names reports whether MirrorMaker's own topics say that it copied the record at
// this offset. Syncs from before a rewind may be about an earlier log.
func (c *Copy) Names(offset int64) bool {
	for i := len(c.Syncs) - 1; i >= 0 && c.Syncs[i].Source >= offset; i-- {
		if c.Syncs[i].Source == offset {
			return true
		}
		if i > 0 && c.Syncs[i-1].Source >= c.Syncs[i].Source {
			break
		}
	}
	return false
}

// Match returns the source's record that the target ends with, or nil.
func (s *Sample) Match() *Record {
	if s.Backlog == nil {
		return nil
	}
	return s.Backlog.Match
}

// A mismatch is the reason why the target's last record is not in the source.
type mismatch int

const (
	noMismatch  mismatch = iota
	unexplained          // a transform, a producer on the standby, or a search that ran out of budget
	recreated
	trimmed   // the source's retention has deleted it
	compacted // or its compaction
)

func (c *Copy) mismatch() mismatch {
	if !c.Unmatched {
		return noMismatch
	}
	recorded, isRecorded := c.recorded()
	allNewer := c.Head.Record != nil && !c.Last.Restamped && c.Head.Millis > c.Last.Millis
	switch {
	case c.Flushed != nil && *c.Flushed >= c.Source.End, c.Source.End == 0:
		return recreated
	case isRecorded && recorded < c.Source.Start && (c.Searched || allNewer):
		return trimmed
	case c.Of.SourceSettings.Compacted():
		return compacted
	case allNewer && (isRecorded || c.Source.Start == 0):
		return recreated
	case !isRecorded && (allNewer || c.Source.Start == c.Source.End):
		return trimmed
	}
	return unexplained
}

// Unexplained reports whether the target ends with a record that the source lacks, for no known reason.
func (c *Copy) Unexplained() bool { return c.mismatch() == unexplained }

// CountFrom returns where to count the backlog from when no record marks the
// place, and whether the mirror may have got further than that.
func (c *Copy) CountFrom() (offset int64, ambiguous, ok bool) {
	if reason := c.mismatch(); reason == unexplained || reason == recreated {
		return 0, false, false
	}
	if c.Absent || c.Target.Stable == 0 {
		return c.Source.Start, false, true // whatever was recorded, none of it is here
	}
	recorded, _ := c.recorded()
	if len(c.Hints()) == 0 {
		recorded = -1
	}
	return max(recorded+1, c.Source.Start), c.mismatch() != trimmed, true
}

// deleted counts the offsets that the source's retention removed before they were known to be copied.
func (c *Copy) deleted() int64 {
	if recorded, ok := c.recorded(); ok && c.mismatch() == trimmed {
		return max(0, c.Source.Start-recorded-1)
	}
	return 0
}

// Transactional reports whether the source is known to hold transactions.
func (c *Copy) Transactional() bool {
	records := []*Record{c.Head.Record}
	if c.Backlog != nil {
		records = append(records, c.Backlog.Match, c.Backlog.First)
	}
	return c.Source.Withheld() > 0 || slices.ContainsFunc(records, func(r *Record) bool { return r != nil && r.Transactional })
}

// Drifted reports whether the two logs used different numbers of offsets for what
// was copied, as they do if the source has markers.
func (c *Copy) Drifted() bool {
	match := c.Match()
	return match != nil && c.Head.Copy != nil && match.Offset-c.Head.Offset != c.Last.Offset-*c.Head.Copy
}

// PastStable returns the offset of a copied record at or past the source's last
// stable offset, which only a mirror that reads uncommitted can reach.
func (c *Copy) PastStable() (int64, bool) {
	if match := c.Match(); match != nil && c.Source.Withheld() > 0 && match.Offset >= c.Source.Stable {
		return match.Offset, true
	}
	return 0, false
}
