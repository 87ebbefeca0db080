package job

import "time"

// A Row describes a job in a report. Durations are in seconds, and nil is unknown.
type Row struct {
	ID    string    `json:"job_id"`
	Name  string    `json:"name"`
	State State     `json:"state"`
	Since time.Time `json:"since"`
	// CheckpointInterval is 0 if the job takes no periodic checkpoints.
	CheckpointInterval *float64 `json:"checkpoint_interval"`
	// These describe the last checkpoint that completed.
	CheckpointID   *int64        `json:"checkpoint_id"`
	CheckpointAge  *float64      `json:"checkpoint_age"`
	CheckpointSize *int64        `json:"checkpoint_bytes"`
	Operators      []OperatorRow `json:"operators"`
}

// An OperatorRow describes an operator. Shares of time are those of its worst subtask.
type OperatorRow struct {
	Name          string     `json:"name"`
	Parallelism   int        `json:"parallelism"`
	Busy          *float64   `json:"busy"`
	Backpressured *float64   `json:"backpressured"`
	Watermark     *time.Time `json:"watermark"`
}

// Rows describes the jobs.
func (s *Snapshot) Rows() []Row {
	rows := make([]Row, len(s.Jobs))
	for i, j := range s.Jobs {
		row := Row{ID: j.ID, Name: j.Name, State: j.State, Since: j.Since.UTC(), Operators: []OperatorRow{}}
		if c := j.Checkpoints; c != nil {
			row.CheckpointInterval = new(c.Interval.Seconds())
			if last := c.Last; last != nil {
				row.CheckpointID, row.CheckpointSize = &last.ID, &last.Size
				row.CheckpointAge = new(max(0, j.Now.Sub(last.Ended())).Seconds())
			}
		}
		for _, o := range j.Operators {
			row.Operators = append(row.Operators, o.row())
		}
		rows[i] = row
	}
	return rows
}

func (o *Operator) row() OperatorRow {
	row := OperatorRow{Name: o.Name, Parallelism: o.Parallelism}
	sample := o.Latest()
	if sample.Age >= warmUp {
		var busy float64
		for _, subtask := range sample.Subtasks {
			busy = max(busy, subtask.Busy)
		}
		row.Busy, row.Backpressured = &busy, new(sample.backpressure())
	}
	// RFC 3339 has no way to write the two ends of time, or a timestamp in the wrong unit.
	if t := sample.Watermark.Time().UTC(); t.Year() >= 0 && t.Year() <= 9999 {
		row.Watermark = &t
	}
	return row
}
