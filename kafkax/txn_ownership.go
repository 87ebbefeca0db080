package kafkax

import (
	"cmp"
	"context"
	"slices"

	"example.com/fkinspect/inspect"
)

// A broker leaves a moving or leaderless coordinator partition out of its
// listing without an error, and metadata does not show when a new leader has
// taken over. So a listing is known to be complete only by the ownership probe:
// ask every broker, before and after, about one made-up id for each partition.
// Its coordinator answers "not found", and every other broker "not coordinator".

const (
	// probeStem begins the made-up names that the brokers are asked about.
	probeStem = "fkinspect-probe-"
	// hiddenCoordinators is the number of partitions that is probed for when
	// __transaction_state is hidden. Kafka's default is 50.
	hiddenCoordinators = 512
)

// probeIDs returns n ids with consecutive Java hash codes. They fall on every
// partition of a topic that has at most n, whatever its exact size.
func probeIDs(stem string, n int) []string {
	const radix, zero = 31, '@' // Java's multiplier, and the first of 31 printable characters
	ids := make([]string, n)
	for i := range ids {
		ids[i] = stem + string([]rune{zero + rune(i/radix/radix), zero + rune(i/radix%radix), zero + rune(i%radix)})
	}
	return ids
}

// ownership holds, for each probe, the one broker that claims it, or nil.
type ownership []*Broker

// probe finds who coordinates each partition. The ids begin with stem, which
// the caller must be allowed to describe.
func (l *Layout) probe(ctx context.Context, stem string) ownership {
	partitions := len(l.Topics[txnStateTopic].Leaders)
	if partitions == 0 {
		partitions = hiddenCoordinators
	}
	ids := probeIDs(stem, partitions)
	claimants := map[string][]*Broker{}
	for b, descriptions := range onEach(l.Brokers, func(b *Broker) []description {
		descriptions, _ := b.describe(ctx, ids) // a broker that does not answer claims nothing
		return descriptions
	}) {
		for _, d := range descriptions {
			if d.err == nil {
				claimants[d.entry.ID] = append(claimants[d.entry.ID], b)
			}
		}
	}

	owners := make(ownership, len(ids))
	for i, id := range ids {
		if len(claimants[id]) == 1 {
			owners[i] = claimants[id][0]
		}
	}
	return owners
}

// probeGroups asks for one made-up group on each partition of __consumer_offsets,
// and returns the error of one that no coordinator answers for, a denial first.
func (l *Layout) probeGroups(ctx context.Context) (doubt error) {
	// If the topic is hidden, its size is taken to be Kafka's default.
	const defaultPartitions = 50
	offsets := l.Topics[offsetsTopic]
	// Until a group first needs one, a cluster has no coordinators at all.
	unused := len(offsets.Leaders) == 0 && reasonFor(offsets.Err) != inspect.Denied
	names := probeIDs(probeStem, cmp.Or(len(offsets.Leaders), defaultPartitions))
	if unused {
		names = names[:1]
	}
	for _, answer := range l.askGroups(ctx, names, func(string) bool { return false }) {
		if reasonFor(answer.err) == inspect.Denied {
			return answer.err
		} else if answer.err != nil && !unused {
			doubt = answer.err
		}
	}
	return doubt
}

// whileOwned calls read between two probes, and reports whether every
// coordinator partition had the same broker in both.
func (l *Layout) whileOwned(ctx context.Context, stem string, read func()) bool {
	before := l.probe(ctx, stem)
	read()
	after := l.probe(ctx, stem)
	if !slices.Equal(before, after) {
		return false
	}
	// Until a producer first needs one, a cluster has no coordinators at all.
	unused := l.lacks(txnStateTopic)
	return !slices.Contains(after, nil) || unused && !slices.ContainsFunc(after, func(b *Broker) bool { return b != nil })
}
