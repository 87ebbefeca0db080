package kafkax

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/partitions"
)

// These budgets are shared by the long stretches of one run.
const (
	// countBudget is for counting records exactly, which no verdict depends on.
	countBudget = 64 << 20
	// searchBudget is for getting past aborted records to a readable one.
	searchBudget = 1 << 30
	// shortStretch is as many offsets as cost too little to share a budget.
	shortStretch = 16
	// clockTolerance is how far ahead of the cluster's clock a record may be stamped and still date something.
	clockTolerance = 5 * time.Minute
)

// backlogs counts and dates the readable records of each stretch. Commit markers
// are looked for only behind records that are older than patience.
func (s *standings) backlogs(ctx context.Context, stretches []stretch, patience time.Duration) []partitions.Backlog {
	counters, long := map[stretch]*counter{}, 0
	for _, st := range stretches {
		if st.from < st.to && counters[st] == nil {
			counters[st] = &counter{now: s.now, patience: patience, Backlog: partitions.Backlog{End: st.from}}
			if st.to-st.from > shortStretch {
				long++
			}
		}
	}
	var cursors []*cursor
	for _, st := range stretches {
		if c := counters[st]; c != nil && c.cursor == nil {
			c.cursor, c.countBudget = st.cursor(c.visit), share(countBudget, long)
			c.cursor.markers, c.cursor.budget = true, share(searchBudget, long)
			cursors = append(cursors, c.cursor)
		}
	}
	s.layout.read(ctx, cursors, readCommitted, &s.gaps)

	backlogs := make([]partitions.Backlog, len(stretches))
	for i, st := range stretches {
		c := counters[st]
		if c == nil {
			backlogs[i] = partitions.Backlog{Exactness: inspect.Exact, End: st.from}
			continue
		}
		backlogs[i] = c.result(st)
		if !c.Found && !c.cursor.failed && c.cursor.next < st.to {
			s.gaps.add(inspect.Limit, "partition", st.String(), "cannot tell whether anything is unread: found no readable record within the byte budget")
		}
	}
	return backlogs
}

// A counter reads one backlog.
type counter struct {
	partitions.Backlog
	cursor      *cursor
	countBudget int64
	now         time.Time
	patience    time.Duration

	producerID int64 // of the first record
	stamps     int   // timestamps that went into Stamped
}

func (c *counter) visit(record *kgo.Record) bool {
	if record.Attrs.IsControl() {
		if c.Transactional && c.Released.IsZero() && record.ProducerID == c.producerID {
			c.Released = record.Timestamp
		}
		return true
	}
	if !c.Found {
		c.first(record)
	}
	c.Records, c.End = c.Records+1, record.Offset+1
	if c.stamps < 2 && dates(record, c.now) {
		c.Stamped, c.stamps = inspect.Later(c.Stamped, record.Timestamp), c.stamps+1
	}

	// Once it is dated, a backlog too long to count is not worth more bytes.
	wantsMarker := c.Transactional && c.Released.IsZero() && c.now.Sub(c.Stamped) > c.patience
	return c.stamps < 2 || wantsMarker || c.cursor.bytesFor(c.cursor.end-record.Offset) <= c.cursor.budget
}

func (c *counter) first(record *kgo.Record) {
	c.Found, c.Transactional, c.producerID = true, record.Attrs.IsTransactional(), record.ProducerID
	c.cursor.budget = c.cursor.fetched + c.countBudget
	if hasTimestamp(record) {
		c.Timestamp = record.Timestamp
	}
	if hasAppendTime(record) && !c.Transactional {
		c.Released = record.Timestamp
	}
}

func (c *counter) result(st stretch) partitions.Backlog {
	backlog := c.Backlog
	backlog.Exactness, backlog.Bytes = inspect.Exact, c.cursor.bytesFor(st.to-st.from)
	if unread := st.to - c.cursor.next; unread > 0 {
		backlog.Records, backlog.Exactness, backlog.End = backlog.Records+unread, inspect.AtMost, st.to
	}
	return backlog
}

// dates reports whether the record's timestamp may say when it was written.
func dates(record *kgo.Record, now time.Time) bool {
	return hasTimestamp(record) && record.Timestamp.Sub(now) <= clockTolerance
}
