package mirror

import (
	"time"

	"example.com/fkinspect/inspect"
)

// A Row is one mirrored partition as a report lists it.
type Row struct {
	inspect.Partition
	TargetTopic string            `json:"target_topic"`
	Lag         *int64            `json:"lag"`
	Exactness   inspect.Exactness `json:"lag_exactness"`
	LagSeconds  *float64          `json:"lag_seconds"`
	// CopiedOffset is the source offset of the last copied record. Without the
	// primary it is the last that MirrorMaker recorded, and the copy may go further.
	CopiedOffset *int64 `json:"copied_offset"`
	// TargetEnd is the end offset on the standby, and LastTimestamp that of its last record.
	TargetEnd     *int64    `json:"target_end_offset"`
	LastTimestamp time.Time `json:"last_timestamp,omitzero"`
}

// Rows lists the mirrored partitions, in order.
func (s *Snapshot) Rows() []Row {
	rows := []Row{}
	for _, c := range s.Copies() {
		lag := c.Lag()
		row := Row{Partition: c.Partition, TargetTopic: c.Of.Target, Exactness: lag.Exactness}
		if lag.Exactness != inspect.Unknown {
			row.Lag = &lag.Records
		}
		if lag.Dated {
			row.LagSeconds = inspect.Seconds(lag.Age)
		}
		if match := c.Match(); match != nil {
			row.CopiedOffset = &match.Offset
		} else if recorded, ok := c.recorded(); ok {
			row.CopiedOffset = &recorded
		}
		if c.Target != nil && !c.Absent {
			row.TargetEnd = &c.Target.End
		}
		if c.Last != nil && c.Last.Millis >= 0 && c.Last.Time().Year() <= 9999 { // RFC 3339 has no later ones
			row.LastTimestamp = c.Last.Time()
		}
		rows = append(rows, row)
	}
	return rows
}

// A StartOffset says where a reader must start one partition on the standby.
type StartOffset struct {
	inspect.Partition
	Reader
	SourceOffset *int64            `json:"source_offset"`
	TargetTopic  string            `json:"target_topic"`
	TargetOffset *int64            `json:"target_offset"`
	Exactness    inspect.Exactness `json:"exactness"`
}

// StartOffsets lists the checkpoint's positions or, without one, those of the
// groups. It is nil if neither was asked for.
func (s *Snapshot) StartOffsets() []StartOffset {
	if s.Checkpoint == nil && len(s.Groups) == 0 {
		return nil
	}
	rows := []StartOffset{}
	for _, p := range s.Positions {
		if s.Checkpoint == nil || p.Group == "" {
			rows = append(rows, StartOffset{p.Partition, p.Reader, p.Offset, p.Of.Target, p.Start, p.Exactness})
		}
	}
	return rows
}
