package kafkax

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
)

const arrivalsBudget = 4 << 20

// An arrival is what a partition has received since the last look.
type arrival struct {
	bounds inspect.Bounds
	// latest is the latest time among the first records that became readable, or zero.
	latest time.Time
}

// arrivals looks at the partitions again. Those that it cannot read are absent.
// timeOf returns zero for a record that should not count.
func (s *standings) arrivals(ctx context.Context, partitions []inspect.Partition, timeOf func(*kgo.Record) time.Time) map[inspect.Partition]*arrival {
	arrivals := map[inspect.Partition]*arrival{}
	var cursors []*cursor
	for p, bounds := range s.layout.bounds(ctx, partitions, &s.gaps) {
		a := &arrival{bounds: bounds}
		c := stretch{p, max(s.bounds[p].Stable, bounds.Start), bounds.Stable}.cursor(func(record *kgo.Record) bool {
			a.latest = inspect.Later(a.latest, timeOf(record))
			return true
		})
		c.budget = share(arrivalsBudget, len(partitions))
		arrivals[p], cursors = a, append(cursors, c)
	}
	s.layout.read(ctx, cursors, readCommitted, &s.gaps)
	return arrivals
}
