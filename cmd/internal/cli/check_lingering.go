package cli

import (
	"encoding/json"
	"slices"
	"time"

	"example.com/fkinspect/inspect"
)

// lingerFor outlasts the restart of a broker or a JobManager. It has an end so
// that one that stays down does not keep every later finding alive.
const lingerFor = 15 * time.Minute

// lingering keeps findings through rounds that could not look everywhere. An
// alert must not clear because the broker that shows the fault is down, or a token has expired.
type lingering struct{ sightings []sighting }

type sighting struct {
	inspect.Finding
	at time.Time
	// despite holds the gaps of the round that saw it, which thus do not hide it.
	despite []inspect.Gap
}

// hiddenBy reports whether the gaps may be why the finding is missing. A broker
// may have gone silent just after it showed the finding, so silence always may.
func (s sighting) hiddenBy(gaps []inspect.Gap) bool {
	return slices.ContainsFunc(gaps, func(gap inspect.Gap) bool {
		return gap.Reason == inspect.Unreachable ||
			!slices.ContainsFunc(s.despite, func(old inspect.Gap) bool { return old.Reason == gap.Reason && old.Scope == gap.Scope })
	})
}

// update returns the round's findings, and the earlier ones that it could not have cleared.
func (l *lingering) update(round inspect.Report, now time.Time) []inspect.Finding {
	earlier, findings := l.sightings, slices.Clip(round.Findings)
	l.sightings = make([]sighting, len(findings))
	for i, f := range findings {
		l.sightings[i] = sighting{f, now, round.Gaps}
	}
	if len(round.Gaps) == 0 {
		return findings
	}

	found := map[string]bool{}
	for _, f := range findings {
		found[identity(f)] = true
	}
	for _, s := range earlier {
		if !found[identity(s.Finding)] && now.Sub(s.at) < lingerFor && s.hiddenBy(round.Gaps) {
			l.sightings = append(l.sightings, s)
			s.Evidence = slices.Clip(s.Evidence)
			s.Note("last seen", inspect.Moment(s.at)+", before a gap")
			findings = append(findings, s.Finding)
		}
	}
	return findings
}

func identity(f inspect.Finding) string {
	subject, _ := json.Marshal(f.Subject) // strings and numbers cannot fail
	return f.Check + string(subject)
}
