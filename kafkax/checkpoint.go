package kafkax

import (
	"context"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/internal/wait"
)

// commitDelay is how long a running job may take to commit once its checkpoint is complete.
const commitDelay = 2 * time.Second

// Checkpoint reads what the cluster says of a checkpoint's transactions and
// offsets. While a transaction is open it looks again, for no longer than observe.
func (c *Cluster) Checkpoint(ctx context.Context, held *checkpoint.Checkpoint, observe time.Duration) (*checkpoint.Snapshot, []inspect.Gap, error) {
	type attempt struct {
		snapshot *checkpoint.Snapshot
		gaps     gapLog
	}
	last, err := whileMoving(ctx, func() (a *attempt, _ *gapLog, err error) {
		a = &attempt{}
		a.snapshot, err = c.checkpoint(ctx, held, observe, &a.gaps)
		return a, &a.gaps, err
	})
	return last.snapshot, last.gaps.list(), err
}

func (c *Cluster) checkpoint(ctx context.Context, held *checkpoint.Checkpoint, observe time.Duration, gaps *gapLog) (*checkpoint.Snapshot, error) {
	topics := []string{txnStateTopic}
	var partitions []inspect.Partition
	for _, o := range held.Offsets {
		topics, partitions = append(topics, o.Topic), append(partitions, o.Partition)
	}
	layout, err := c.Layout(ctx, slices.Compact(topics))
	if err != nil {
		return nil, err
	}

	s := &checkpoint.Snapshot{Checkpoint: held, IDs: map[string]txn.Entry{}, Missing: map[inspect.Partition]bool{}}
	s.Bounds = layout.bounds(ctx, slices.DeleteFunc(slices.Compact(partitions), func(p inspect.Partition) bool {
		switch topic := layout.Topics[p.Topic]; {
		case topic.Err != nil && !isAny(topic.Err, kerr.UnknownTopicOrPartition):
			gaps.fail(describeTopic, "topic", p.Topic, topic.Err)
		case int(p.Number) >= len(topic.Leaders):
			s.Missing[p] = true
		default:
			return false
		}
		return true
	}), gaps)

	var ids []string
	for _, t := range held.Transactions {
		ids = append(ids, t.ID)
	}
	end := time.Now().Add(min(observe, commitDelay))
	for pause := firstPause; ; pause *= 2 {
		layout.describeNamed(ctx, ids, s.IDs, gaps)
		s.At = time.Now()
		if _, owing := s.TimeLeft(); !owing {
			return s, nil
		}
		if !s.At.Before(end) || !wait.Sleep(ctx, min(pause, time.Until(end))) {
			s.At = s.At.Add(c.clockErrorFor(ctx, layout, s.IDs)) // the time left depends on it
			return s, nil
		}
	}
}

// describeNamed is describe for ids that no listing has shown, and that may have no coordinator at all.
func (l *Layout) describeNamed(ctx context.Context, ids []string, entries map[string]txn.Entry, gaps *gapLog) {
	if l.lacks(txnStateTopic) {
		// Kafka then has no ids, and refuses the question. Other brokers keep theirs elsewhere, and answer it.
		for _, id := range ids {
			if _, read := entries[id]; !read {
				entries[id] = txn.Entry{ID: id}
			}
		}
		l.describe(ctx, ids, entries, &gapLog{})
		return
	}
	for _, id := range ids {
		if leader, known := l.coordinator(id); known && leader.Broker == nil {
			gaps.fail(describeIDs, "transactional id", id, kerr.CoordinatorNotAvailable)
		}
	}
	l.describe(ctx, ids, entries, gaps)
}
