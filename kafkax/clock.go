package kafkax

import (
	"context"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect/txn"
)

// Transactions, markers and commits are dated by the cluster's clock. If ours is
// ten minutes off, every healthy job looks dead, or every dead one healthy.
//
// No request returns a broker's time. But from Kafka 3.8 a listing can be filtered
// by age, which the coordinator judges by its own clock, and from 3.3 a KRaft
// controller gives its time. If neither will tell, our clock has to do.

const (
	clockAgreement = 2 * time.Second
	maxClockError  = 48 * time.Hour
	// controllerPatience is short, as brokers serve well enough without a controller.
	controllerPatience = 2 * time.Second
)

// askClock starts to find out what to add to the local time to get the
// cluster's, once for all callers. The function that it returns waits for that.
func (c *Cluster) askClock(ctx context.Context) func() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.clockError == nil {
		c.clockError = sync.OnceValue(func() time.Duration { return c.measureClock(ctx) })
		go c.clockError()
	}
	return c.clockError
}

func (c *Cluster) measureClock(ctx context.Context) time.Duration {
	if difference, known := c.controllerClock(ctx); known {
		return difference
	}
	layout, err := c.Layout(ctx, []string{txnStateTopic})
	if err != nil {
		return 0
	}
	const enough = 10 // some may have ended meanwhile
	ids, entries := layout.openIDs(ctx, &gapLog{}), map[string]txn.Entry{}
	layout.describe(ctx, ids[:min(len(ids), enough)], entries, &gapLog{})
	difference, _ := layout.coordinatorClock(ctx, entries, time.Now)
	return difference
}

// clockErrorFor is for dating these transactions, so it prefers the clock that has stamped them.
func (c *Cluster) clockErrorFor(ctx context.Context, l *Layout, entries map[string]txn.Entry) time.Duration {
	difference, known := l.coordinatorClock(ctx, entries, time.Now)
	if !known && !oldestOf(entries).Start.IsZero() {
		difference, _ = c.controllerClock(ctx)
	}
	return difference
}

// controllerClock reads the time at which the quorum's leader has caught up with itself, which is always now.
func (c *Cluster) controllerClock(ctx context.Context) (difference time.Duration, known bool) {
	if c.seed.lacks(ctx, kmsg.DescribeQuorum) {
		return 0, false
	}
	// A broker answers in order, so a request that it cannot forward must have a connection to itself.
	b := newBroker(c.seed.Addr, c.config)
	defer b.close()
	if _, err := b.Versions(ctx); err != nil {
		return 0, false
	}
	ctx, cancel := context.WithTimeout(ctx, controllerPatience)
	defer cancel()
	req := kmsg.NewPtrDescribeQuorumRequest()
	req.Topics = []kmsg.DescribeQuorumRequestTopic{{Topic: "__cluster_metadata", Partitions: make([]kmsg.DescribeQuorumRequestTopicPartition, 1)}}
	sent := time.Now()
	resp, err := req.RequestWith(ctx, b)
	if err != nil || len(resp.Topics) == 0 || len(resp.Topics[0].Partitions) == 0 {
		return 0, false
	}
	quorum, doubt := resp.Topics[0].Partitions[0], time.Since(sent)/2
	for _, voter := range quorum.CurrentVoters {
		if voter.ReplicaID == quorum.LeaderID && voter.LastCaughtUpTimestamp > 0 {
			if difference = time.UnixMilli(voter.LastCaughtUpTimestamp).Sub(sent.Add(doubt)); difference.Abs() <= clockAgreement+doubt {
				difference = 0
			}
			return difference, true
		}
	}
	return 0, false
}
