package kafkax

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect/watermark"
)

// watch looks at the partitions that seem quiet until they show life or the time is up.
func (s *sampler) watch(ctx context.Context, progress Progress) {
	quiet, patience := watermark.Assess(&s.snapshot).Unsettled()
	if patience == 0 {
		return
	}
	timeOf := func(record *kgo.Record) time.Time { return s.stamp(record).Time }
	pollUntil(ctx, s.watchEnd(ctx, patience), progress.Waiting, func() bool {
		arrivals := s.arrivals(ctx, quiet, timeOf)
		s.snapshot.Watched = time.Since(s.at)
		for _, split := range s.snapshot.Splits {
			if a := arrivals[split.Partition]; a != nil {
				split.Written = !a.latest.IsZero() || a.bounds.End > s.bounds[split.Partition].End && a.bounds.Withheld() > 0
				split.Bounds, split.Arrived = &a.bounds, a.latest
			}
		}
		quiet, _ = watermark.Assess(&s.snapshot).Unsettled()
		return len(quiet) == 0
	})
}
