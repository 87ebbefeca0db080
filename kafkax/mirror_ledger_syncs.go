package kafkax

import (
	"context"
	"maps"
	"slices"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/mirror"
)

// syncsByPartition holds the records of one offset syncs topic.
type syncsByPartition map[inspect.Partition][]mirror.Sync

func (s *side) syncs(ctx context.Context, topic string) syncsByPartition {
	all := syncsByPartition{}
	entries, _ := s.recent(ctx, topic, "", ledgerBudget, &s.gaps)
	for _, e := range entries {
		if p, sync, ok := mirror.ParseSync(e.key, e.value); ok {
			all[p] = append(all[p], sync)
		}
	}
	return all
}

// readSyncs gives each partition the offset that MirrorMaker has flushed, and its syncs.
func (m *comparison) readSyncs(ctx context.Context) {
	byAlias := map[string][]syncsByPartition{}
	for _, c := range m.Copies() {
		alias := c.Of.Alias
		if _, read := byAlias[alias]; !read {
			byAlias[alias] = m.syncsOf(ctx, alias)
		}
		if offset, ok := m.Ledger.Flushed[alias][c.Partition]; ok {
			c.Flushed = &offset
		}
		// Where two topics speak of it, one is about another standby.
		if known := filter(byAlias[alias], func(s syncsByPartition) bool { return s[c.Partition] != nil }); len(known) == 1 {
			c.SetSyncs(known[0][c.Partition])
		}
	}
}

// syncsOf reads the topics that may hold the syncs of the flow from one alias. On
// the standby such a topic is named after the source, and on the primary after the target.
func (m *comparison) syncsOf(ctx context.Context, alias string) (all []syncsByPartition) {
	if alias == "" {
		return nil
	}
	target, known := m.standbyAliases[alias]
	for topic, source := range m.standby.withRole(mirror.Syncs) {
		// The flow the other way keeps its syncs under that very name, but for other topics.
		if source == alias {
			all = append(all, m.standby.syncs(ctx, topic))
		}
	}
	if m.primary == nil || !known && !m.isMirrorMaker(alias) {
		return all
	}
	for topic, named := range m.primary.withRole(mirror.Syncs) {
		if !known || named == target {
			all = append(all, m.primary.syncs(ctx, topic))
		}
	}
	return all
}

func (m *comparison) isMirrorMaker(alias string) bool {
	return m.Ledger.Flushed[alias] != nil || alias != "" && slices.Contains(slices.Collect(maps.Values(m.standby.withRole(mirror.Statuses))), alias)
}

// readTranslations reads MirrorMaker's checkpoints, and reports whether it read them all.
func (m *comparison) readTranslations(ctx context.Context) (complete bool) {
	complete = true
	for topic, alias := range m.standby.withRole(mirror.Checkpoints) {
		if m.Alias != "" && alias != m.Alias {
			continue
		}
		entries, all := m.standby.recent(ctx, topic, "", 2*ledgerBudget, &m.standby.gaps)
		for _, e := range entries {
			m.Ledger.AddTranslation(e.key, e.value, e.at)
		}
		complete = complete && all
	}
	return complete
}
