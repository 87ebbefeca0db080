package txn

import (
	"maps"
	"slices"

	"example.com/fkinspect/inspect"
)

// A Watch is what a later sample must read to settle the verdicts.
type Watch struct {
	IDs []string
	// Prefixes holds those under which any newly opened id matters too.
	Prefixes   map[string]bool
	Partitions []inspect.Partition
}

// Unsettled returns what is worth another look, and false if that is nothing.
func (a *Assessment) Unsettled() (Watch, bool) {
	ids, prefixes := a.unsettled()
	partitions := map[inspect.Partition]bool{}
	for _, sample := range a.Samples {
		for id, entry := range sample.IDs {
			name, _ := ParseName(id)
			if prefixes[name.Prefix] {
				ids[id] = true
				if entry.State != Absent {
					name.N++ // keeps ahead of a writer that moves
					ids[name.String()] = true
				}
			}
			if ids[id] && entry.State == Ongoing {
				for _, p := range entry.Partitions {
					partitions[p] = true
				}
			}
		}
	}
	return Watch{
		IDs:        slices.Collect(maps.Keys(ids)),
		Prefixes:   prefixes,
		Partitions: slices.Collect(maps.Keys(partitions)),
	}, len(ids) > 0
}

func (a *Assessment) unsettled() (ids, prefixes map[string]bool) {
	ids, prefixes = map[string]bool{}, map[string]bool{}
	for _, t := range a.Transactions {
		if t.unsettled {
			ids[t.ID] = true
			if t.Sink != nil && t.State == Ongoing {
				prefixes[t.Name.Prefix] = true
			}
		}
	}
	for prefix, s := range a.Sinks {
		if s.unsettled {
			prefixes[prefix] = true
		}
	}
	return ids, prefixes
}

// MayWorsen reports whether a later sample could show trouble with a transaction that seems healthy.
func (a *Assessment) MayWorsen() bool {
	return slices.ContainsFunc(a.Transactions, func(t *Transaction) bool { return t.unsettled && t.Age < t.FailAfter })
}

// Troubled returns the writers that there is a finding about, or under a strict query all of them.
func (a *Assessment) Troubled() []Writer {
	var writers []Writer
	for _, t := range a.Transactions {
		if t.Troubled() || a.Strict {
			writers = append(writers, t.writers()...)
		}
	}
	for _, o := range a.Orphans {
		if o.Doubt == Proven || a.Strict {
			writers = append(writers, o.Writer)
		}
	}
	return writers
}

func (t *Transaction) writers() []Writer {
	writers := make([]Writer, len(t.Partitions))
	for i, p := range t.Partitions {
		writers[i] = Writer{ProducerID: t.ProducerID, Partition: p}
	}
	return writers
}
