package partitions

import (
	"time"

	"example.com/fkinspect/inspect"
)

// A Row is one position as a report lists it. What is unknown is nil.
type Row struct {
	Group string `json:"group"`
	inspect.Partition
	Committed *int64 `json:"committed"`
	// Lag counts the records that a read_committed reader can still read.
	Lag       *int64            `json:"lag"`
	Exactness inspect.Exactness `json:"lag_exactness"`
	Withheld  *int64            `json:"withheld"`
	// LagSeconds is the age of the first unread record, by its timestamp.
	LagSeconds *float64 `json:"lag_seconds"`
}

// Rows lists every position of every group.
func (s *Snapshot) Rows() []Row {
	rows := []Row{}
	for _, g := range s.Groups {
		for _, p := range g.Positions {
			rows = append(rows, p.row(g.Name, s.Now))
		}
	}
	return rows
}

func (p *Position) row(group string, now time.Time) Row {
	row := Row{Group: group, Partition: p.Partition, Exactness: inspect.Unknown}
	if p.Committed != NoCommit {
		row.Committed = &p.Committed
	}
	if p.Bounds == nil {
		return row
	}
	row.Withheld = new(p.Bounds.Withheld())
	if p.Committed > p.Bounds.End {
		return row // the offset belongs to another log
	}
	row.Lag, row.Exactness = &p.Backlog.Records, p.Backlog.Exactness
	if p.Backlog.Records == 0 {
		row.LagSeconds = new(0.0)
	} else if first := p.Backlog.Timestamp; !first.IsZero() {
		row.LagSeconds = inspect.Seconds(max(0, now.Sub(first)))
	}
	return row
}
