package kafkax

import (
	"context"
	"hash/maphash"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/mirror"
)

// stepBudget is what the partitions share in each step of comparing two clusters.
const stepBudget = 32 << 20

// A side is one of the two clusters of a mirror.
type side struct {
	*Layout
	name    string
	cluster *Cluster
	gaps    gapLog
}

// listGaps says in each gap which cluster it is on.
func (s *side) listGaps() []inspect.Gap {
	gaps := s.gaps.list()
	for i := range gaps {
		gaps[i].Scope = s.name + " " + gaps[i].Scope
	}
	return gaps
}

func (s *side) topicNames() map[string]bool {
	names := make(map[string]bool, len(s.Topics))
	for name := range s.Topics {
		names[name] = true
	}
	return names
}

// readWithin moves the cursors within one budget. What some do not need goes to the others.
func (s *side) readWithin(ctx context.Context, cursors []*cursor, level isolation, budget int64) {
	unfinished := func(c *cursor) bool { return c.next < c.end && !c.stopped && !c.failed }
	for open := filter(cursors, unfinished); len(open) > 0; {
		each := share(budget, len(open))
		for _, c := range open {
			c.budget, budget = c.fetched+each, budget+c.fetched
		}
		s.read(ctx, open, level, &s.gaps)
		for _, c := range open {
			budget -= c.fetched
		}
		if open = filter(open, unfinished); budget < int64(len(open))*firstAllowance {
			return
		}
	}
}

// A search looks for the first record of a stretch that is like a given one.
type search struct {
	stretch
	// like is the record to find on the other cluster. If it is nil, any will do.
	like *mirror.Record

	first, found *mirror.Record // the first that was read, and the match
	cursor       *cursor
}

// exhausted reports whether the whole stretch was read, and held no match.
func (s *search) exhausted() bool { return s.found == nil && s.cursor.next >= s.to }

// find runs the searches.
func (s *side) find(ctx context.Context, searches []*search, level isolation) {
	s.seek(ctx, searches)
	s.scan(ctx, searches, level)
}

// seek moves each search up to the first offset that has its record's timestamp
// or a later one. No match can come before that, however unordered the log is.
func (s *side) seek(ctx context.Context, searches []*search) {
	waiting := filter(searches, func(q *search) bool { return q.from < q.to && q.like.Millis >= 0 })
	for len(waiting) > 0 {
		asked, query := map[inspect.Partition]*search{}, offsetQuery{each: map[inspect.Partition]int64{}}
		waiting = slices.DeleteFunc(waiting, func(q *search) bool {
			if asked[q.Partition] != nil {
				return false // a request names a partition once
			}
			asked[q.Partition], query.each[q.Partition] = q, q.like.Millis
			return true
		})
		for p, offset := range s.offsets(ctx, slices.Collect(maps.Keys(asked)), query, &s.gaps) {
			if q := asked[p]; offset < 0 {
				q.from = q.to
			} else {
				q.from = min(max(q.from, offset), q.to)
			}
		}
	}
}

// scan reads each stretch up to its first match.
func (s *side) scan(ctx context.Context, searches []*search, level isolation) {
	cursors := make([]*cursor, len(searches))
	for i, q := range searches {
		q.cursor = q.stretch.cursor(func(record *kgo.Record) bool {
			r := fingerprint(record)
			if q.first == nil {
				q.first = new(r)
			}
			if q.like == nil || q.like.Digest == r.Digest && q.like.Millis == r.Millis {
				q.found = new(r)
			}
			return q.found == nil
		})
		cursors[i] = q.cursor
	}
	s.readWithin(ctx, cursors, level, stepBudget)
}

var digestSeed = maphash.MakeSeed()

func fingerprint(record *kgo.Record) mirror.Record {
	const mix = 0x9e3779b97f4a7c15 // so that swapping key and value changes the digest
	return mirror.Record{
		Offset: record.Offset, Millis: record.Timestamp.UnixMilli(), Restamped: hasAppendTime(record),
		Digest:        maphash.Bytes(digestSeed, record.Key)*mix + maphash.Bytes(digestSeed, record.Value),
		Transactional: record.Attrs.IsTransactional(), ProducerID: record.ProducerID, Epoch: record.ProducerEpoch,
	}
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(v T) bool { return !keep(v) })
}

// searchesOf lists the searches in the order of their partitions, so that runs are alike.
func searchesOf[K comparable](searches map[K]*search) []*search {
	return slices.SortedFunc(maps.Values(searches), func(a, b *search) int { return a.Compare(b.Partition) })
}
