package kafkax

import (
	"context"
	"maps"
	"slices"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

// blockers scans the topics of these partitions, and returns for each partition
// the worst finding about a transaction that is open on it.
//
// It watches only a transaction that may yet turn out to be trouble. Whether the
// writer of an old one is alive does not change whom it blocks.
func (c *Cluster) blockers(ctx context.Context, partitions []inspect.Partition, query txn.Query, gaps *gapLog) map[inspect.Partition]*inspect.Finding {
	if len(partitions) == 0 {
		return nil
	}
	query.Topics = slices.Collect(maps.Keys(inspect.ByTopic(partitions)))
	s, err := c.scan(ctx, query)
	if err != nil {
		gaps.failBroker(describeIDs, c.seed, err)
		return nil
	}
	assessment := txn.Assess(&s.snapshot)
	if assessment.MayWorsen() {
		assessment = s.watch(ctx, nil)
	}
	gaps.merge(&s.gaps)
	return worstOnEach(assessment)
}

func worstOnEach(assessment *txn.Assessment) map[inspect.Partition]*inspect.Finding {
	worst := map[inspect.Partition]*inspect.Finding{}
	for _, f := range txn.Checks.Run(assessment) {
		for _, blocked := range f.Blocked {
			if known := worst[blocked.Partition]; known == nil || !known.Severity.AtLeast(f.Severity) {
				worst[blocked.Partition] = &f
			}
		}
	}
	return worst
}
