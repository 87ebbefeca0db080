package kafkax

import (
	"context"
	"sort"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect/txn"
)

// A transaction's start is by the broker's clock. If ours is ten minutes off,
// every healthy transaction looks dead, or every dead one healthy. No request
// returns the broker's time, but from Kafka 3.8 a listing can be filtered by age,
// and the broker judges that by its own clock.

const (
	clockAgreement = 2 * time.Second
	maxClockError  = 48 * time.Hour
)

// clockError returns what to add to the local time to get the brokers'. It is
// zero if the two agree within the tolerance, or if the brokers cannot tell.
func (l *Layout) clockError(ctx context.Context, entries map[string]txn.Entry, now func() time.Time) time.Duration {
	var oldest txn.Entry
	for _, e := range entries {
		if !e.Start.IsZero() && (oldest.Start.IsZero() || e.Start.Before(oldest.Start)) {
			oldest = e
		}
	}
	if oldest.Start.IsZero() {
		return 0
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
	if aheadBy(-clockAgreement) && !aheadBy(clockAgreement) || !answered || aheadBy(maxClockError) {
		return 0
	}
	const step = 250 * time.Millisecond
	steps := sort.Search(int(2*maxClockError/step), func(i int) bool { return !aheadBy(time.Duration(i)*step - maxClockError) })
	difference := time.Duration(steps)*step - maxClockError

	after := map[string]txn.Entry{}
	l.describe(ctx, []string{oldest.ID}, after, &gapLog{})
	switch start := after[oldest.ID].Start; {
	case !answered || start.IsZero():
		return 0
	case !start.Equal(oldest.Start):
		difference = start.Sub(now()) // the search was spoilt, but this one began just now
	}
	if difference.Abs() <= clockAgreement {
		return 0
	}
	return difference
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
