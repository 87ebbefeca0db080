package kafkax

import (
	"context"
	"slices"
	"time"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/internal/wait"
)

// watch takes later samples until every verdict is settled or the time is up.
func (s *scan) watch(ctx context.Context, waiting func()) *txn.Assessment {
	budget := wait.Budget(ctx, time.Now(), s.snapshot.Observe, 0.75) // the rest is for the last sample and the groups
	start := time.Now()
	end := start.Add(budget)

	assessment := txn.Assess(&s.snapshot)
	var lastGaps *gapLog
	for pause := firstPause; time.Now().Before(end); pause = min(2*pause, longestPause) {
		watch, unsettled := assessment.Unsettled()
		if !unsettled {
			return assessment
		}
		if pause == 8*firstPause && waiting != nil { // sooner would be a flicker
			waiting()
		}
		if !wait.Sleep(ctx, min(max(pause, time.Since(start)/pausesPerWatch), time.Until(end))) {
			break
		}
		lastGaps = &gapLog{}
		s.snapshot.Samples = append(s.snapshot.Samples, s.sample(ctx, watch, lastGaps))
		assessment = txn.Assess(&s.snapshot)
	}
	// A sample that failed matters only if no later one made up for it.
	if _, unsettled := assessment.Unsettled(); unsettled && lastGaps != nil {
		s.gaps.merge(lastGaps, inspect.Denied) // the scan has reported those that matter
	}
	return assessment
}

func (s *scan) sample(ctx context.Context, watch txn.Watch, gaps *gapLog) txn.Sample {
	ids := watch.IDs
	if len(watch.Prefixes) > 0 {
		for _, id := range s.layout.openIDs(ctx, gaps) {
			if name, ok := txn.ParseName(id); ok && watch.Prefixes[name.Prefix] {
				ids = append(ids, id)
			}
		}
	}
	slices.Sort(ids)

	sample := txn.Sample{At: time.Now().Add(s.clockError), IDs: make(map[string]txn.Entry, len(ids))}
	s.layout.describe(ctx, slices.Compact(ids), sample.IDs, gaps)
	scanned := slices.DeleteFunc(watch.Partitions, func(p inspect.Partition) bool { return s.layout.Leader(p).Broker == nil })
	sample.Writes, _ = s.layout.openWrites(ctx, scanned, gaps)
	return sample
}
