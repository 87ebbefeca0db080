package kafkax

import (
	"context"
	"sort"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect/txn"
)

func oldestOf(entries map[string]txn.Entry) (oldest txn.Entry) {
	for _, e := range entries {
		if !e.Start.IsZero() && (oldest.Start.IsZero() || e.Start.Before(oldest.Start)) {
			oldest = e
		}
	}
	return oldest
}

// coordinatorClock searches for the age at which a coordinator stops listing one
// of these transactions. The difference is zero if the clocks agree within the tolerance.
func (l *Layout) coordinatorClock(ctx context.Context, entries map[string]txn.Entry, now func() time.Time) (difference time.Duration, known bool) {
	oldest := oldestOf(entries)
	if oldest.Start.IsZero() {
		return 0, false
	}
	brokers := l.Brokers
	if leader, known := l.coordinator(oldest.ID); known && leader.Broker != nil {
		brokers = []*Broker{leader.Broker}
	}

	// aheadBy reports whether the brokers' clock is ahead of ours by more than d.
	answered := true
	aheadBy := func(d time.Duration) bool {
		age := now().Add(d).Sub(oldest.Start)
		older, ok := isOlderThan(ctx, brokers, oldest.ProducerID, age)
		answered = answered && ok
		return older
	}
	if aheadBy(-clockAgreement) && !aheadBy(clockAgreement) {
		return 0, answered
	}
	if !answered || aheadBy(maxClockError) { // a broker without the filter lists it at any age
		return 0, false
	}
	const step = 250 * time.Millisecond
	steps := sort.Search(int(2*maxClockError/step), func(i int) bool { return !aheadBy(time.Duration(i)*step - maxClockError) })
	difference = time.Duration(steps)*step - maxClockError

	after := map[string]txn.Entry{}
	l.describe(ctx, []string{oldest.ID}, after, &gapLog{})
	switch start := after[oldest.ID].Start; {
	case !answered || start.IsZero():
		return 0, false
	case !start.Equal(oldest.Start):
		difference = start.Sub(now()) // the search was spoilt, but this one began just now
	}
	if difference.Abs() <= clockAgreement {
		return 0, true
	}
	return difference, true
}

// isOlderThan asks whether the producer's transaction began longer ago than age.
func isOlderThan(ctx context.Context, brokers []*Broker, producerID int64, age time.Duration) (older, answered bool) {
	if age < 0 {
		return true, true
	}
	answered = true
	for _, listed := range onEach(brokers, func(b *Broker) *listing {
		listed, err := b.list(ctx, func(req *kmsg.ListTransactionsRequest) {
			req.ProducerIDFilters, req.DurationFilterMillis = []int64{producerID}, age.Milliseconds()
		})
		if err != nil {
			return nil
		}
		return &listed
	}) {
		older, answered = older || listed != nil && len(*listed) > 0, answered && listed != nil
	}
	return older, answered
}
