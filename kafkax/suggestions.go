package kafkax

import (
	"context"
	"maps"
	"slices"

	"example.com/fkinspect/inspect/txn"
)

// These lists are for suggestions, and never for a verdict: they leave out
// without a gap whatever is hidden or out of reach.

// TopicNames lists the topics.
func (c *Cluster) TopicNames(ctx context.Context) ([]string, error) {
	layout, err := c.Layout(ctx, nil)
	if err != nil {
		return nil, err
	}
	return slices.Collect(maps.Keys(layout.Topics)), nil
}

// GroupNames lists the groups that can hold offsets.
func (c *Cluster) GroupNames(ctx context.Context) ([]string, error) {
	return c.suggest(ctx, (*Layout).groupNames)
}

// Prefixes lists the prefixes of the ids that are named as Flink names them.
func (c *Cluster) Prefixes(ctx context.Context) ([]string, error) {
	return c.suggest(ctx, (*Layout).prefixes)
}

// OpenIDs lists the ids that have a transaction open.
func (c *Cluster) OpenIDs(ctx context.Context) ([]string, error) {
	return c.suggest(ctx, func(l *Layout, ctx context.Context) []string { return l.openIDs(ctx, &gapLog{}) })
}

func (c *Cluster) suggest(ctx context.Context, list func(*Layout, context.Context) []string) ([]string, error) {
	layout, err := c.Layout(ctx, []string{})
	if err != nil {
		return nil, err
	}
	return list(layout, ctx), nil
}

func (l *Layout) groupNames(ctx context.Context) (names []string) {
	for _, groups := range l.groups(ctx, &gapLog{}) {
		names = slices.AppendSeq(names, maps.Keys(groups))
	}
	return names
}

func (l *Layout) prefixes(ctx context.Context) []string {
	prefixes := map[string]bool{}
	l.eachID(ctx, "", &gapLog{}, func(id string, _ txn.State) {
		if name, ok := txn.ParseName(id); ok {
			prefixes[name.Prefix] = true
		}
	})
	return slices.Sorted(maps.Keys(prefixes))
}
