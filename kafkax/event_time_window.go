package kafkax

import (
	"cmp"
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/watermark"
)

const (
	// sampleBudget is shared by the windows of a default sample. One of a given size has no budget.
	sampleBudget = 256 << 20
	// A window reads this fraction of its width before it, since a record is
	// late only in relation to earlier ones.
	leadInFraction = 4
	// windowGrowth is how much wider a window gets when it holds too few records.
	windowGrowth = 8
)

// A window is the offsets that a partition's sample is taken from. Offsets are
// not records: markers, aborts and compaction leave a window short, and large
// records make it too heavy, so it may take a few tries to find.
type window struct {
	stretch
	split *watermark.Split
	// earlier holds records from before the window that move event time.
	earlier []watermark.Stamp

	cursor   *cursor
	heavy    bool  // the cursor gave up
	narrowed bool  // for that reason
	skipped  int64 // bytes in which there was no readable record
}

func (s *sampler) sampleSize() int64 { return cmp.Or(s.snapshot.Sample, watermark.DefaultSample) }

func (s *sampler) newWindow(split *watermark.Split, to int64) *window {
	w := &window{stretch: stretch{Partition: split.Partition, to: to}, split: split}
	w.resize(s.sampleSize())
	if w.to-w.from > shortStretch {
		s.longWindows++
	}
	return w
}

func (w *window) resize(width int64) { w.from = w.to - min(width, w.to-w.split.Bounds.Start) }

// readWindows fills the sample of each window's split.
func (s *sampler) readWindows(ctx context.Context, windows []*window) {
	for windows = slices.Clone(windows); len(windows) > 0; {
		cursors := make([]*cursor, len(windows))
		for i, w := range windows {
			cursors[i] = s.open(w)
		}
		s.layout.read(ctx, cursors, readCommitted, &s.gaps)
		windows = slices.DeleteFunc(windows, func(w *window) bool { return !s.refit(w) })
	}
}

// open starts the window's sample afresh, and returns the cursor that fills it.
func (s *sampler) open(w *window) *cursor {
	sample := &w.split.Sample
	*sample = watermark.Sample{}
	for _, stamp := range w.earlier {
		s.snapshot.Recall(sample, stamp)
	}
	leadIn := max(w.split.Bounds.Start, w.from-(w.to-w.from)/leadInFraction)
	counted := w.from
	w.cursor = stretch{w.Partition, leadIn, w.to}.cursor(func(record *kgo.Record) bool {
		if record.Offset < w.from {
			s.snapshot.Recall(sample, s.stamp(record))
			return !s.tooHeavy(w, record.Offset)
		}
		s.snapshot.Add(sample, s.stamp(record))
		sample.Transactional = sample.Transactional || record.Attrs.IsTransactional()
		sample.Stored = inspect.Later(sample.Stored, record.Timestamp)
		if record.Value == nil {
			sample.Tombstones++
		}
		if record.Offset-counted >= watermark.DefaultSample {
			s.covered.Add(record.Offset - counted)
			counted = record.Offset
		}
		return !s.tooHeavy(w, record.Offset)
	})
	return w.cursor
}

func (s *sampler) budget() int64 { return share(sampleBudget, s.longWindows) }

// tooHeavy notes whether the rest of a default window would be well over budget.
func (s *sampler) tooHeavy(w *window, offset int64) bool {
	w.heavy = s.snapshot.Sample == 0 && !w.narrowed && w.cursor.bytesFor(w.to-offset-1) > 2*s.budget()
	return w.heavy
}

// refit moves a window that did not give a good sample, and reports whether it did.
func (s *sampler) refit(w *window) bool {
	width, records := w.to-w.from, w.split.Sample.Records()
	switch {
	case w.cursor.failed:
		w.split.Bounds = nil
		return false
	case w.heavy:
		w.heavy, w.narrowed = false, true
		w.resize(max(1, int64(float64(width)*float64(s.budget())/float64(max(1, w.cursor.bytesFor(width))))))
		return true
	case w.from == w.split.Bounds.Start:
		return false
	case records == 0:
		return s.stepBack(w)
	case records < s.sampleSize()/2 && !w.narrowed && (s.snapshot.Sample > 0 || w.cursor.fetched < s.budget()/2):
		w.resize(width * min(windowGrowth, s.sampleSize()/records))
		return true
	default:
		return false
	}
}

// stepBack moves a window that held no readable record to the offsets before it.
func (s *sampler) stepBack(w *window) bool {
	if w.skipped += w.cursor.fetched; w.skipped > max(share(searchBudget, s.longWindows), bytesPerFetch) {
		s.gaps.add(inspect.Limit, "partition", w.String(), "cannot read event time: found no readable record within the byte budget")
		w.split.Bounds = nil
		return false
	}
	width := w.to - w.from
	w.to, w.narrowed = w.from, false
	w.resize(2 * width)
	return true
}
