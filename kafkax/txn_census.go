package kafkax

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

// takeCensus lists the ids of the queried prefixes, and returns those worth describing.
//
// A listing omits hidden ids and moving coordinators without a word. So that
// "unused" can be trusted, it is taken between ownership probes, under a prefix
// that the caller may describe.
func (s *scan) takeCensus(ctx context.Context) (telling []string) {
	query := s.snapshot.Query
	census := &txn.Census{Prefixes: map[string]*txn.Listing{}, Partial: map[string]bool{}}
	s.snapshot.Census = census

	stem := s.visibleStem(ctx, census)
	var listed bool
	list := func() {
		listed = s.layout.eachID(ctx, query.Pattern(), &s.gaps, func(id string, state txn.State) {
			if census.Add(query, id, state) && state.Open() {
				telling = append(telling, id)
			}
		})
	}
	if stem == "" {
		list()
	} else if !s.layout.whileOwned(ctx, stem, list) && listed {
		listed = false
		s.gaps.add(inspect.Unreachable, "prefix", inspect.Some(query.Prefixes, 5), "cannot list every id: "+string(txn.DoubtCoordinator))
		s.gaps.noteMove()
	}
	for _, prefix := range query.Prefixes {
		census.Partial[prefix] = census.Partial[prefix] || !listed
	}
	return append(telling, census.Telling(query)...)
}

// visibleStem probes each queried prefix, and marks those that are hidden. It
// returns the stem of made-up ids under one that is not, or "".
func (s *scan) visibleStem(ctx context.Context, census *txn.Census) (stem string) {
	probes := patterns{}
	for _, prefix := range s.snapshot.Prefixes {
		probes[prefix+"-"+probeStem] = prefix
	}
	if len(probes) == 0 {
		return ""
	}
	hidden, err := s.cluster.deniedIDs(ctx, probes)
	if err != nil {
		s.gaps.failBroker(describeIDs, s.cluster.seed, err)
	}
	for name, prefix := range probes {
		if slices.Contains(hidden, prefix) {
			census.Partial[prefix] = true
			s.gaps.fail(task{"see its ids", "Describe on the transactional ids that begin with it"}, "prefix", prefix, kerr.TransactionalIDAuthorizationFailed)
		} else {
			stem = name
		}
	}
	return stem
}

// hidesPartOfAPrefix reports whether a denied pattern names ids under a queried prefix.
func (s *scan) hidesPartOfAPrefix(pattern string) bool {
	return slices.ContainsFunc(s.snapshot.Prefixes, func(prefix string) bool {
		rest, under := strings.CutPrefix(pattern, prefix+"-")
		return under && strings.Trim(rest, "0123456789-*") == ""
	})
}

// eachID calls visit, from one goroutine at a time, for each id that matches
// the pattern, and perhaps for others. It reports whether every broker answered.
func (l *Layout) eachID(ctx context.Context, pattern string, gaps *gapLog, visit func(string, txn.State)) bool {
	var mu sync.Mutex
	answered := onEach(l.Brokers, func(b *Broker) bool {
		listed, err := b.list(ctx, func(req *kmsg.ListTransactionsRequest) {
			if pattern != "" {
				req.TransactionalIDPattern = &pattern
			}
		})
		if err != nil {
			gaps.failBroker(listIDs, b, err)
		}
		mu.Lock()
		defer mu.Unlock()
		for _, row := range listed {
			visit(row.TransactionalID, txn.State(row.TransactionState))
		}
		return err == nil
	})
	return !slices.Contains(slices.Collect(maps.Values(answered)), false)
}
