package kafkax

import (
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/watermark"
)

// stamp reads a record's event time.
func (s *sampler) stamp(record *kgo.Record) watermark.Stamp {
	clock, stamp := s.snapshot.Clock, watermark.Stamp{Offset: record.Offset, Form: watermark.Missing}
	switch {
	case clock.Field != "":
		if stamp.Time, stamp.Form = clock.ReadValue(record.Value); !stamp.Form.Readable() && header(record, clock.Field) != nil {
			s.inHeader.Store(true)
		}
	case clock.Header != "":
		if value := header(record, clock.Header); value != nil {
			stamp.Time, stamp.Form = watermark.ReadHeader(value)
		} else if record.Value == nil {
			stamp.Form = watermark.Tombstone
		}
	case hasAppendTime(record):
		stamp.Time, stamp.Form = record.Timestamp, watermark.LogAppendTime
	case hasTimestamp(record):
		stamp.Time, stamp.Form = record.Timestamp, watermark.CreateTime
	}
	return stamp
}

// noteUnreadable logs a gap for each partition whose records gave no time. If
// that is all of them, the clock is wrong, and it returns an error.
func (s *sampler) noteUnreadable() error {
	summary := watermark.Assess(&s.snapshot).Summary()
	timed := slices.ContainsFunc(s.snapshot.Splits, func(split *watermark.Split) bool { return !split.Sample.Highest().IsZero() })
	if !timed && summary.Unreadable > 0 {
		message := fmt.Sprintf("cannot read event time from %s: found %s", s.snapshot.Clock, summary.Why)
		if s.inHeader.Load() {
			message += "\nA header has that name: use --time-field header:" + s.snapshot.Clock.Field
		}
		return errors.New(message)
	}
	for _, split := range s.snapshot.Splits {
		if split.Sample.Records() > 0 && split.Sample.Highest().IsZero() {
			s.gaps.add(inspect.Unsupported, "partition", split.String(), "cannot read event time: no sampled record has "+s.snapshot.Clock.String())
		}
	}
	return nil
}
