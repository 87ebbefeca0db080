package partitions

import (
	"cmp"
	"slices"
	"time"

	"example.com/fkinspect/inspect"
)

// abandonedAfter is how long a group that nobody named may show no life before its troubles are only notes.
const abandonedAfter = time.Hour

// An Assessment is a snapshot and what follows from it.
type Assessment struct {
	*Snapshot
	readers []*reader
}

// A reader is a group, and what follows from its positions as a whole.
type reader struct {
	*Group
	snapshot *Snapshot
	cadence  cadence
	places   []*place
	// inCheckpoint says that the checkpoint, or the job itself, knows every partition that the group has committed.
	inCheckpoint bool
	abandoned    bool

	// These are by topic.
	committedTopics map[string]bool
	movers          map[string]movers
	skews           map[string]skew
}

// A place is a position that could be read, and what follows from it.
type place struct {
	*Position
	reader   *reader
	progress progress
	// since is when the first unread record became readable, or a later time. It is zero if unknown.
	since time.Time
	// wait is how long that record has waited for the reader, with every allowance made.
	wait time.Duration
}

// Assess works out how long each backlog has waited, and how each group moves.
func Assess(s *Snapshot) *Assessment {
	a := &Assessment{Snapshot: s}
	for _, g := range s.Groups {
		a.readers = append(a.readers, s.reader(g))
	}
	return a
}

func (s *Snapshot) reader(g *Group) *reader {
	if reading, named := s.Jobs[g.Name]; named {
		own := *s
		own.Query.Groups, own.Reading = []string{g.Name}, reading
		s = &own
	}
	r := &reader{
		Group: g, snapshot: s, cadence: cadenceOf(g, s.Reading, s.Now), inCheckpoint: s.AllSplits || s.Reading != nil && s.Reading.Whole,
		committedTopics: map[string]bool{}, movers: map[string]movers{}, skews: map[string]skew{},
	}
	byTopic := map[string][]*place{}
	for _, position := range g.Positions {
		if position.Committed != NoCommit {
			r.committedTopics[position.Topic] = true
			r.inCheckpoint = r.inCheckpoint && s.knows(position.Partition)
		}
		if position.Bounds != nil {
			p := r.place(position)
			r.places, byTopic[p.Topic] = append(r.places, p), append(byTopic[p.Topic], p)
		}
	}
	for topic, places := range byTopic {
		r.movers[topic], r.skews[topic] = moversOf(places), skewOf(places, s.Recent)
	}
	r.abandoned = r.looksAbandoned()
	return r
}

func (r *reader) place(position *Position) *place {
	s, backlog := r.snapshot, position.Backlog
	p := &place{Position: position, reader: r, progress: progressOf(position, r.cadence, s.Watched), since: backlog.Released}
	if !p.sure() && !backlog.Stamped.IsZero() {
		// A record is written after those before it, whatever its own timestamp says.
		p.since = inspect.Later(backlog.Stamped, p.Passed)
	}
	if p.since.IsZero() || len(p.Later) > 0 && p.Later[len(p.Later)-1] >= backlog.End {
		return p
	}
	p.wait = r.cadence.asOf(position, s.Now).Sub(p.since)
	if !p.sure() {
		p.wait -= s.Delays[p.Partition] // records that are old on arrival carry event times
	}
	return p
}

// sure reports whether the wait is measured by the broker's clock.
func (p *place) sure() bool { return !p.Backlog.Released.IsZero() }

func (p *place) confidence() inspect.Confidence {
	if p.sure() {
		return inspect.Confirmed
	}
	return inspect.Suspected
}

// waitedOver reports whether the backlog has waited longer than limit. Where
// only the producer's timestamps say so, it may be old events that have just
// arrived: one record, or no more than the reader takes in a checkpoint or two.
func (p *place) waitedOver(limit time.Duration) bool {
	cadence := p.reader.cadence
	switch {
	case p.wait <= limit:
		return false
	case p.sure():
		return true
	case p.Backlog.Records == 1:
		return cadence.silentFor(limit, p.reader.snapshot.Now)
	default:
		return cadence.interval == 0 || p.Backlog.End-p.From() > 2*p.progress.stride
	}
}

// looksAbandoned reports whether nobody asked about the group, and nothing shows that it is in use.
func (r *reader) looksAbandoned() bool {
	// A job that is hours behind, and has just stopped checkpointing, has read nothing recent either.
	lately := r.cadence.regular && !r.cadence.silentFor(abandonedAfter, r.snapshot.Now)
	if len(r.snapshot.Query.Groups) > 0 || r.HasMembers || lately {
		return false
	}
	return !slices.ContainsFunc(r.places, func(p *place) bool {
		keptUpUntilBlocked := p.blocker() != nil && p.Committed != NoCommit && p.Backlog.Records == 0
		return keptUpUntilBlocked || len(p.Later) > 0 || r.snapshot.Now.Sub(p.Passed) < abandonedAfter
	})
}

func (r *reader) longestWaiting(matches func(*place) bool) []*place {
	var places []*place
	for _, p := range r.places {
		if matches(p) {
			places = append(places, p)
		}
	}
	slices.SortStableFunc(places, func(a, b *place) int { return cmp.Compare(b.wait, a.wait) })
	return places
}
