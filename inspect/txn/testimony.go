package txn

import (
	"fmt"
	"maps"
	"slices"

	"example.com/fkinspect/inspect"
)

// A Fate is what became of a transaction whose commit Flink dropped.
type Fate int

// The fates. An id shows only its latest transaction, so an older one's is unknown.
const (
	FateUnknown Fate = iota
	FateCommitted
	FateAborted
)

// FateOf looks up a transaction of one of the query's IDs. Ending a transaction
// raises its epoch by at most one, and taking over an open id raises it by two.
func (a *Assessment) FateOf(id string, producerID, epoch int64) Fate {
	entry := a.Samples[0].IDs[id]
	name, _ := ParseName(id)
	bumps := int64(entry.Epoch) - epoch
	// A POOLING slot that is reused also gains one, and then shows the end of another transaction.
	if s := a.Sinks[name.Prefix]; s == nil || entry.ProducerID != producerID || bumps < 0 || bumps > 1 || s.Pooling && entry.State.aborted() {
		return FateUnknown
	}
	switch { // a Prepare state has decided the outcome
	case entry.State.Committed():
		return FateCommitted
	case entry.State.aborted():
		return FateAborted
	}
	return FateUnknown
}

// Testimony says why the query's IDs were fenced. It maps the article of each
// cause that the cluster bears out to the evidence, and is empty if it cannot
// tell: a restart reuses the id, which erases how its transaction ended.
func (a *Assessment) Testimony() map[string]string {
	evidence := map[string]string{}
	for _, prefix := range a.Prefixes {
		s := a.Sinks[prefix]
		if s == nil {
			continue
		}
		if s.Collision != "" {
			evidence[collisionCheck.Article] = fmt.Sprintf("two writers are using prefix %s (%s): %s", prefix, s.Collision, s.collisionSign)
		}
		if i := slices.IndexFunc(s.Open, (*Transaction).Expiring); i >= 0 {
			t := s.Open[i]
			evidence[timedOutCheck.Article] = fmt.Sprintf("%s has been open for %s of its timeout of %s", t.ID, inspect.Span(t.Age), inspect.Span(t.Timeout))
		}
	}
	for _, id := range a.IDs {
		if entry := a.Samples[0].IDs[id]; a.markedAfterDeadline(entry) {
			evidence[timedOutCheck.Article] = fmt.Sprintf("the broker aborted %s at its timeout of %s, %s ago",
				id, inspect.Span(entry.Timeout), inspect.Span(a.since(entry.Deadline())))
			break
		}
	}
	return evidence
}

// LookUp returns the query for the ids that a log names, which wrote to these
// topics. It returns false if none of them has the shape of a KafkaSink's.
func LookUp(ids, topics []string) (Query, bool) {
	prefixes := map[string]bool{}
	for _, id := range ids {
		if name, ok := ParseName(id); ok {
			prefixes[name.Prefix] = true
		}
	}
	return Query{IDs: ids, Topics: topics, AbortTimes: true, Prefixes: slices.Sorted(maps.Keys(prefixes))}, len(prefixes) > 0
}
