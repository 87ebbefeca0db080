package txn

import (
	"maps"
	"math"
	"slices"
	"time"

	"example.com/fkinspect/inspect"
)

// A PrefixRow is one prefix as a report lists it. Nil is unknown.
type PrefixRow struct {
	Prefix string `json:"prefix"`
	IDs    int    `json:"ids"`
	Live   *bool  `json:"live"`
	Naming Naming `json:"naming,omitempty"`

	Parallelism *int32   `json:"parallelism"`
	Interval    *float64 `json:"checkpoint_interval"`
	IDsPerHour  *int64   `json:"ids_per_hour"`
	// ProjectedIDs is how many ids it holds once they expire as fast as they are made.
	ProjectedIDs *int64 `json:"projected_ids"`
}

// PrefixRows lists the prefixes whose ids the query asked for. It is nil if there are none.
func (a *Assessment) PrefixRows() []PrefixRow {
	if a.Census == nil {
		return nil
	}
	prefixes := slices.Clone(a.Prefixes)
	if a.AllPrefixes {
		prefixes = slices.AppendSeq(prefixes, maps.Keys(a.Census.Prefixes))
	}

	rows := []PrefixRow{}
	for _, prefix := range inspect.Distinct(prefixes) {
		listing, s := a.Census.Prefixes[prefix], a.Sinks[prefix]
		switch {
		case a.unused(prefix):
			rows = append(rows, PrefixRow{Prefix: prefix, Live: new(false)})
		case listing != nil && s != nil:
			rows = append(rows, a.prefixRow(s, listing.IDs))
		}
	}
	return rows
}

func (a *Assessment) prefixRow(s *Sink, ids int) PrefixRow {
	row := PrefixRow{Prefix: s.Prefix, IDs: ids, Naming: Incrementing}
	parallelism := s.Parallelism()
	if parallelism > 0 {
		row.Parallelism = &parallelism
	}
	if s.Life != Unsettled {
		row.Live = new(s.Life == Running || s.Life == Looping)
	}
	if s.Pooling {
		row.Naming = Pooling
	}
	if s.Interval > 0 {
		row.Interval = inspect.Seconds(s.Interval)
	}

	switch {
	case s.Pooling || s.Life == Stopped || s.Life == Dead:
		row.IDsPerHour = new(int64(0))
	case s.Interval > 0 && parallelism > 0:
		made := func(d time.Duration) *int64 {
			return new(int64(math.Round(float64(parallelism) * d.Seconds() / s.Interval.Seconds())))
		}
		row.IDsPerHour, row.ProjectedIDs = made(time.Hour), made(a.idExpiry())
	}
	return row
}
