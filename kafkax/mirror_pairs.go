package kafkax

import (
	"context"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/mirror"
)

// pair finds the copy of each topic that the query covers.
func (m *comparison) pair(ctx context.Context) error {
	catalogue := mirror.Catalogue{Naming: m.Naming, Standby: m.standby.topicNames(), Copied: m.Ledger.Copied()}
	if err := m.standby.require(ctx, m.OffsetsTopic, m.StatusTopic); err != nil {
		return err
	}
	if m.primary != nil {
		if err := m.primary.require(ctx, m.Topics...); err != nil {
			return err
		}
		catalogue.Primary = m.primary.topicNames()
		for _, beat := range m.primary.heartbeats(ctx, "heartbeats") {
			catalogue.OwnAliases = append(catalogue.OwnAliases, beat.target)
		}
	}
	if err := m.readGroups(ctx); err != nil {
		return err
	}

	named := m.namedTopics()
	pairs, err := catalogue.Pairs(m.Topics, named)
	if err != nil {
		return err
	}
	for _, pair := range pairs {
		switch {
		case m.primary != nil && !catalogue.Primary[pair.Source] && len(m.Topics) > 0: // it is denied, and a gap says so
		case m.primary == nil && pair.Presumed && !pair.Named && len(catalogue.Copied) > 0: // the standby's own
		case pair.Target == "":
			m.Unmirrored = append(m.Unmirrored, pair)
		default:
			m.Mirrored = append(m.Mirrored, m.topicOf(pair))
		}
	}
	return nil
}

// require checks topics that the user named. Only asking by name tells a hidden one from one that is not there.
func (s *side) require(ctx context.Context, names ...string) error {
	names = filter(names, func(name string) bool { return name != "" && len(s.Topics[name].Leaders) == 0 })
	if len(names) == 0 {
		return nil
	}
	layout, err := s.cluster.Layout(ctx, names)
	if err != nil {
		return err
	}
	return s.cluster.requireTopics(ctx, layout, names, &s.gaps)
}

// namedTopics lists the topics that the groups and the checkpoint read.
func (m *comparison) namedTopics() []string {
	topics := topicsOf(slices.Collect(maps.Values(m.commits))...)
	if m.Checkpoint != nil {
		for _, o := range m.Checkpoint.Offsets {
			topics = append(topics, o.Topic)
		}
	}
	return topics
}

func (m *comparison) topicOf(pair mirror.Pair) *mirror.Topic {
	t := &mirror.Topic{Pair: pair}
	copied := len(m.standby.Topics[pair.Target].Leaders)
	count := copied
	if m.primary != nil {
		count = len(m.primary.Topics[pair.Source].Leaders)
	}
	for number := range count {
		t.Copies = append(t.Copies, &mirror.Copy{
			Partition: inspect.Partition{Topic: pair.Source, Number: int32(number)}, Of: t, Absent: number >= copied,
		})
	}
	return t
}

// noteHidden logs a gap if ACLs may hide what the verdict needs. Brokers leave denied topics out without a word.
func (m *comparison) noteHidden(ctx context.Context) {
	hides := func(s *side) bool {
		denied, _ := s.cluster.deniedTopics(ctx, patterns{probeStem: "*"}) // a seed that fails now shows in other gaps
		return len(denied) > 0
	}
	need := func(s *side, acls string) {
		s.gaps.fail(task{"see every topic", acls}, "topic", "*", kerr.TopicAuthorizationFailed)
	}
	// The syncs alone remember a hole, and are on either cluster.
	noSyncs := m.primary != nil && len(m.primary.withRole(mirror.Syncs))+len(m.standby.withRole(mirror.Syncs)) == 0 &&
		slices.ContainsFunc(m.Mirrored, func(t *mirror.Topic) bool { return m.isMirrorMaker(t.Alias) })
	switch {
	case m.primary != nil && len(m.Topics) == 0 && hides(m.primary):
		need(m.primary, "Read on all topics, or --topic")
	case noSyncs && hides(m.primary):
		need(m.primary, "Read on MirrorMaker's offset syncs")
	}

	noLedger := len(m.workerTopics(mirror.Statuses, m.StatusTopic)) == 0 || len(m.workerTopics(mirror.Offsets, m.OffsetsTopic)) == 0 ||
		len(m.Groups) > 0 && len(m.standby.withRole(mirror.Checkpoints)) == 0
	if m.StandbyHides = hides(m.standby); m.StandbyHides && (len(m.Unmirrored) > 0 || noSyncs || noLedger) {
		need(m.standby, "Read on the copies, and on MirrorMaker's own topics")
	}
}

func (m *comparison) dropUnrelated() {
	m.Mirrored = slices.DeleteFunc(m.Mirrored, func(t *mirror.Topic) bool {
		if t.Unrelated() {
			pair := t.Pair
			pair.Diverged = t.Diverged()
			m.Unmirrored = append(m.Unmirrored, pair)
		}
		return t.Unrelated()
	})
}
