package kafkax

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/mirror"
)

const (
	// ledgerBudget is for each of MirrorMaker's topics. They are compacted, but
	// their newest segment can hold a week of records.
	ledgerBudget = 8 << 20
	// A look back begins with this many offsets, and widens by windowGrowth.
	firstLookBack = 16
)

// An entry is a record of one of MirrorMaker's topics.
type entry struct {
	key, value []byte
	at         time.Time
}

// recent returns the newest records of a topic that fit the budget and whose keys
// begin with prefix, oldest first within each partition, and whether that is all
// of them. A partition is given up once it shows only other keys.
func (s *side) recent(ctx context.Context, topic, prefix string, budget int64, gaps *gapLog) (entries []entry, complete bool) {
	bounds := s.bounds(ctx, s.Partitions([]string{topic}), gaps)
	complete = len(bounds) == len(s.Topics[topic].Leaders)
	var windows [][]entry
	for width := int64(firstLookBack); len(bounds) > 0; width *= windowGrowth {
		var cursors []*cursor
		read, foreign := make([][]entry, len(bounds)), make([]bool, len(bounds))
		for p, b := range bounds {
			i := len(cursors)
			c := stretch{p, max(b.Start, b.Stable-width), b.Stable}.cursor(func(r *kgo.Record) bool {
				if foreign[i] = !bytes.HasPrefix(r.Key, []byte(prefix)); !foreign[i] {
					read[i] = append(read[i], entry{bytes.Clone(r.Key), bytes.Clone(r.Value), r.Timestamp})
				}
				return true
			})
			c.budget, cursors = share(budget, len(bounds)), append(cursors, c)
		}
		s.read(ctx, cursors, readCommitted, gaps)

		var bytesPerOffset int64
		for i, c := range cursors {
			b := bounds[c.Partition]
			b.Stable -= width
			bounds[c.Partition], budget, bytesPerOffset = b, budget-c.fetched, bytesPerOffset+c.bytesFor(1)
			if c.next < c.end { // without its end, a window would pass old values off as the latest
				read[i], complete = nil, false
			}
			if c.next < c.end || b.Stable <= b.Start || foreign[i] && len(read[i]) == 0 {
				delete(bounds, c.Partition)
			}
		}
		windows = append(windows, slices.Concat(read...))
		if len(bounds) > 0 && budget < width*bytesPerOffset/windowGrowth {
			complete = false
			break
		}
		width = max(1, min(width, budget/max(1, 2*bytesPerOffset*windowGrowth)))
	}
	slices.Reverse(windows)
	return slices.Concat(windows...), complete
}

// latest returns the last record of each key, in the order of the keys.
func latest(entries []entry) []entry {
	byKey := map[string]entry{}
	for _, e := range entries {
		byKey[string(e.key)] = e
	}
	return slices.SortedFunc(maps.Values(byKey), func(a, b entry) int { return bytes.Compare(a.key, b.key) })
}

// withRole returns the topics that may have a role, and the alias in the name of each.
func (s *side) withRole(role mirror.Role) map[string]string {
	aliases := map[string]string{}
	for topic := range s.Topics {
		if r, alias := mirror.RoleOf(topic); r == role {
			aliases[topic] = alias
		}
	}
	return aliases
}

// readWorkerTopics reads Connect's offsets and statuses, and the heartbeats.
func (m *comparison) readWorkerTopics(ctx context.Context) {
	for topic := range m.workerTopics(mirror.Offsets, m.OffsetsTopic) {
		// Offsets only shorten a search, and a finding says when it had to do without.
		entries, _ := m.standby.recent(ctx, topic, `["`, ledgerBudget, &gapLog{})
		for _, e := range latest(entries) {
			m.Ledger.AddOffset(e.key, e.value)
		}
	}
	for topic, alias := range m.workerTopics(mirror.Statuses, m.StatusTopic) {
		gaps := &m.standby.gaps
		if alias == "" && m.StatusTopic == "" && !strings.Contains(topic, "connect") && !strings.Contains(topic, "mirror") {
			gaps = &gapLog{} // it may be anybody's
		}
		entries, _ := m.standby.recent(ctx, topic, "status-", ledgerBudget, gaps)
		for _, e := range latest(entries) {
			m.Ledger.AddStatus(e.key, e.value, e.at, alias)
		}
	}

	m.standbyAliases, m.Ledger.Heartbeats = map[string]string{}, map[string]time.Time{}
	for connector, alias := range m.Ledger.Connectors {
		if target, ok := strings.CutPrefix(connector, alias+"->"); ok {
			m.standbyAliases[alias] = strings.TrimSuffix(target, ".MirrorSourceConnector")
		}
	}
	for topic, alias := range m.standby.withRole(mirror.Heartbeats) {
		for _, beat := range m.standby.heartbeats(ctx, topic) {
			if alias == "" {
				m.standbyAliases[beat.source] = beat.target
			} else {
				m.Ledger.Heartbeats[alias] = inspect.Later(m.Ledger.Heartbeats[alias], beat.at.UTC())
			}
		}
	}
}

// workerTopics returns the named topic, or else those of the standby that may have the role.
func (m *comparison) workerTopics(role mirror.Role, named string) map[string]string {
	if named != "" {
		return map[string]string{named: ""}
	}
	topics := m.standby.withRole(role)
	maps.DeleteFunc(topics, func(topic, alias string) bool {
		_, original, _ := strings.Cut(topic, ".")
		return alias == "" && m.primary != nil && len(m.primary.Topics[original].Leaders) > 0 // it is only a copy
	})
	return topics
}

type heartbeat struct {
	source, target string
	at             time.Time
}

func (s *side) heartbeats(ctx context.Context, topic string) []heartbeat {
	var beats []heartbeat
	entries, _ := s.recent(ctx, topic, "", 1, &gapLog{})
	for _, e := range entries {
		if source, target, ok := mirror.ParseHeartbeat(e.key); ok {
			beats = append(beats, heartbeat{source, target, e.at})
		}
	}
	return beats
}
