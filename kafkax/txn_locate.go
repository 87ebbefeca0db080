package kafkax

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

// Config returns the settings that reach the cluster.
func (c *Cluster) Config() Config { return c.config }

// Coordinator returns the one broker that coordinates an id, and what it says of it now.
func (c *Cluster) Coordinator(ctx context.Context, id string) (*Broker, txn.Entry, error) {
	layout, err := c.Layout(ctx, []string{txnStateTopic})
	if err != nil {
		return nil, txn.Entry{}, err
	}
	candidates := layout.Brokers
	if leader, known := layout.coordinator(id); known && leader.Broker != nil {
		candidates = []*Broker{leader.Broker}
	}
	err = kerr.NotCoordinator
	for _, b := range candidates {
		descriptions, failure := b.describe(ctx, []string{id})
		if failure == nil && len(descriptions) == 1 {
			if failure = descriptions[0].err; failure == nil {
				return b, descriptions[0].entry, nil
			}
		}
		if failure != nil && !errors.Is(failure, kerr.NotCoordinator) {
			err = failure
		}
	}
	return nil, txn.Entry{}, fmt.Errorf("cannot describe %s: %w", id, err)
}

// OpenWrite returns the leader of the writer's partition, and the transaction
// that the writer has open there now, or nil.
func (c *Cluster) OpenWrite(ctx context.Context, w txn.Writer) (*Broker, *txn.Write, error) {
	layout, err := c.Layout(ctx, []string{w.Partition.Topic})
	if err != nil {
		return nil, nil, err
	}
	var gaps gapLog
	writes, read := layout.openWrites(ctx, []inspect.Partition{w.Partition}, &gaps)
	if !read[w.Partition] {
		return nil, nil, fmt.Errorf("cannot read %s: %v", w.Partition, gaps.list())
	}
	if write, open := writes[w]; open {
		return layout.Leader(w.Partition).Broker, &write, nil
	}
	return layout.Leader(w.Partition).Broker, nil, nil
}
