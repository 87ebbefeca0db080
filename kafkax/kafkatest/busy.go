package kafkatest

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Load describes a healthy producer that commits one transaction after another.
type Load struct {
	ID         string
	Topic      string
	Partitions int32
	// Every is how long each transaction stays open.
	Every time.Duration
	// Behind is how far in the past its records are stamped.
	Behind time.Duration
	// TV1 keeps it to transaction version 1, where the cluster offers 2.
	TV1 bool
}

// Busy runs the producer until the test is over, through any broker failures.
// It returns the count of its commits, once there has been one.
func (c *Cluster) Busy(tb testing.TB, load Load) *atomic.Int64 {
	tb.Helper()
	options := []kgo.Opt{kgo.TransactionalID(load.ID), kgo.TransactionTimeout(15 * time.Minute), kgo.ConcurrentTransactionsBackoff(2 * time.Millisecond)}
	if load.TV1 {
		options = append(options, TV1())
	}

	var commits atomic.Int64
	var wg sync.WaitGroup
	tb.Cleanup(wg.Wait)
	wg.Go(func() {
		for ctx := tb.Context(); ctx.Err() == nil; {
			client, err := c.NewClient(options...)
			if err != nil {
				return
			}
			stop := context.AfterFunc(ctx, client.Close) // a write in flight ignores its context
			for load.transact(ctx, client) == nil {
				commits.Add(1)
			}
			if stop() {
				client.Close()
			}
		}
	})
	require.Eventually(tb, func() bool { return commits.Load() > 0 }, patience, 10*time.Millisecond, "%s never committed", load.ID)
	return &commits
}

func (load Load) transact(ctx context.Context, client *kgo.Client) error {
	if err := client.BeginTransaction(); err != nil {
		return err
	}
	for partition := range load.Partitions {
		record := &kgo.Record{Topic: load.Topic, Partition: partition, Timestamp: time.Now().Add(-load.Behind)}
		if err := client.ProduceSync(ctx, record).FirstErr(); err != nil {
			return err
		}
		time.Sleep(load.Every / time.Duration(load.Partitions))
	}
	return client.EndTransaction(ctx, kgo.TryCommit)
}
