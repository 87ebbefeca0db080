package watermark

import (
	"time"

	"example.com/fkinspect/inspect"
)

// A Sample sums up a run of records in a fixed space, however long the run.
type Sample struct {
	// Forms counts the records by how their time was written, or by why it could not be read.
	Forms [formCount]int64
	// Tombstones counts the records without a value, whether or not they have a time.
	Tombstones    int64
	Transactional bool
	// Stored is the latest Kafka timestamp, whatever the clock.
	Stored time.Time

	// Earliest and Latest leave out the far future. Latest may come from before the run.
	Earliest, Latest time.Time
	// Future is the first record found that is far in the future, and Furthest the highest such time.
	Future   *Stamp
	Furthest time.Time

	// Disorder holds how far each record was behind the latest before it, and Gaps how far ahead.
	Disorder, Gaps Histogram
	// Late counts the records that are behind by more than [Query.OutOfOrderness].
	Late int64
}

// A Stamp is the event time of one record.
type Stamp struct {
	Offset int64
	Time   time.Time
	Form   Form
}

// Clocks differ by less than futureTolerance. A time without a zone is read as
// UTC, and so can be further ahead by widestZone.
const futureTolerance, widestZone = 5 * time.Minute, 14 * time.Hour

// Horizon returns the time beyond which one of this form is far in the future.
func (s *Snapshot) Horizon(form Form) time.Time {
	if form == LocalText {
		return s.Now.Add(widestZone + futureTolerance)
	}
	return s.Now.Add(futureTolerance)
}

// Add adds the next record of a run to its sample.
func (s *Snapshot) Add(sample *Sample, stamp Stamp) {
	sample.Forms[stamp.Form]++
	if stamp.Form.Readable() && !stamp.Time.After(s.Horizon(stamp.Form)) {
		sample.noteEarliest(stamp.Time)
		var behind time.Duration
		if !sample.Latest.IsZero() {
			if behind = sample.Latest.Sub(stamp.Time); behind < 0 {
				sample.Gaps.add(stamp.Time.Sub(sample.Latest))
			}
		}
		sample.Disorder.add(max(behind, 0))
		if s.OutOfOrderness != nil && behind > *s.OutOfOrderness {
			sample.Late++
		}
	}
	s.Recall(sample, stamp)
}

// Recall adds a record from outside the run. It moves event time as it does in
// Flink, and is left out of the statistics.
func (s *Snapshot) Recall(sample *Sample, stamp Stamp) {
	switch {
	case !stamp.Form.Readable():
	case stamp.Time.After(s.Horizon(stamp.Form)):
		if sample.Future == nil || stamp.Offset < sample.Future.Offset {
			sample.Future = new(stamp)
		}
		sample.Furthest = inspect.Later(sample.Furthest, stamp.Time)
	default:
		sample.Latest = inspect.Later(sample.Latest, stamp.Time)
	}
}

// merge adds another partition's sample, but for its far future.
func (s *Sample) merge(other *Sample) {
	for form, count := range other.Forms {
		s.Forms[form] += count
	}
	s.Tombstones += other.Tombstones
	s.Transactional = s.Transactional || other.Transactional
	s.Stored, s.Latest = inspect.Later(s.Stored, other.Stored), inspect.Later(s.Latest, other.Latest)
	s.noteEarliest(other.Earliest)
	s.Disorder.merge(other.Disorder)
	s.Gaps.merge(other.Gaps)
	s.Late += other.Late
}

func (s *Sample) noteEarliest(t time.Time) {
	if s.Earliest.IsZero() || !t.IsZero() && t.Before(s.Earliest) {
		s.Earliest = t
	}
}

// Records counts the records of the run.
func (s *Sample) Records() (n int64) {
	for _, count := range s.Forms {
		n += count
	}
	return n
}

// Highest returns the time that Flink's generator would hold, or zero if there is none.
func (s *Sample) Highest() time.Time { return inspect.Later(s.Latest, s.Furthest) }
