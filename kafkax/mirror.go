package kafkax

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/mirror"
	"example.com/fkinspect/inspect/txn"
)

var errSameCluster = errors.New("the primary and the standby are the same cluster")

// A comparison is one attempt to read a primary and its standby.
type comparison struct {
	mirror.Snapshot
	primary, standby *side // primary is nil if it is down
	primaryErr       error

	// clockError is the primary's, which has dated the records, or else the standby's.
	clockError func() time.Duration
	// commits holds the offsets on the primary of each group that could be read.
	commits map[string]commits
	// standbyAliases holds, by source alias, the name that its MirrorMaker has for the standby.
	standbyAliases map[string]string
}

// Mirror compares this cluster, the standby, with its primary. If that is nil or
// does not answer, it reads what the standby alone can tell. It calls waiting
// before it waits to see the mirror move.
func (c *Cluster) Mirror(ctx context.Context, primary *Cluster, query mirror.Query, waiting func()) (*mirror.Snapshot, []inspect.Gap, error) {
	m, err := whileMoving(ctx, func() (*comparison, *gapLog, error) {
		m := &comparison{Snapshot: mirror.Snapshot{Query: query}, standby: &side{name: "standby", cluster: c}}
		m.clockError = cmp.Or(primary, c).askClock(ctx)
		err := m.read(ctx, primary)
		if m.primary != nil && m.primary.gaps.moved {
			return m, &m.primary.gaps, err
		}
		return m, &m.standby.gaps, err
	})
	if err != nil {
		return nil, nil, err
	}

	var wg sync.WaitGroup
	var blockers map[inspect.Partition]*inspect.Finding
	held, withheld := m.withTransactions()
	wg.Go(func() { m.StandbyFindings = m.standbyTransactions(ctx, withheld) })
	if m.primary != nil {
		wg.Go(func() { blockers = primary.blockers(ctx, held, txn.Query{Observe: query.Observe}, &m.primary.gaps) })
		m.watch(ctx, waiting)
	}
	m.translate(ctx)
	wg.Wait()
	for _, copied := range m.Copies() {
		copied.Blocker = blockers[copied.Partition]
	}
	m.At = m.now()
	return &m.Snapshot, m.listGaps(), nil
}

func (m *comparison) now() time.Time {
	clockError := m.clockError() // first, as it may wait
	return time.Now().Add(clockError)
}

// read goes from what trails to what leads: MirrorMaker's records of its
// progress, the standby, the primary. Each is then within the bounds of the next.
func (m *comparison) read(ctx context.Context, primary *Cluster) error {
	if err := m.readLayouts(ctx, primary); err != nil {
		return err
	}
	m.readWorkerTopics(ctx)
	if err := m.pair(ctx); err != nil {
		return err
	}
	m.noteHidden(ctx)
	m.readSyncs(ctx)
	m.readSettings(ctx)
	m.sample(ctx, m.Copies())
	m.dropUnrelated()
	m.listPositions()
	if m.primary != nil {
		m.auditHeads(ctx)
		m.auditAborts(ctx)
	}
	return nil
}

func (m *comparison) readLayouts(ctx context.Context, primary *Cluster) (err error) {
	if m.standby.Layout, err = m.standby.cluster.Layout(ctx, nil); err != nil {
		return err
	}
	m.PrimaryDown = true
	if primary == nil {
		return nil
	}
	layout, err := primary.Layout(ctx, nil)
	if m.primaryErr = err; err != nil {
		return nil //nolint:nilerr // it becomes a gap
	}
	if layout.ClusterID != "" && layout.ClusterID == m.standby.ClusterID && slices.ContainsFunc(layout.Brokers, func(b *Broker) bool {
		return slices.ContainsFunc(m.standby.Brokers, func(other *Broker) bool { return other.Addr == b.Addr })
	}) {
		return fmt.Errorf("%w, %s", errSameCluster, layout.ClusterID)
	}
	m.primary, m.PrimaryDown = &side{name: "primary", cluster: primary, Layout: layout}, false
	return nil
}

var compareSettings = task{"compare the topic's settings", "DescribeConfigs on the topic"}

func (m *comparison) readSettings(ctx context.Context) {
	read := func(s *side, name func(*mirror.Topic) string) map[string]map[string]string {
		var topics []string
		for _, t := range m.Mirrored {
			topics = append(topics, name(t))
		}
		settings, failed := s.cluster.topicSettings(ctx, topics, mirror.ComparedSettings)
		for topic, err := range failed {
			s.gaps.fail(compareSettings, "topic", topic, err)
		}
		return settings
	}
	if m.primary == nil {
		return
	}
	sources := read(m.primary, func(t *mirror.Topic) string { return t.Source })
	targets := read(m.standby, func(t *mirror.Topic) string { return t.Target })
	for _, t := range m.Mirrored {
		t.SourceSettings, t.TargetSettings = sources[t.Source], targets[t.Target]
	}
}

// withTransactions lists the primary's partitions where the mirror waits for a
// transaction, and the standby's topics that may hold one open.
func (m *comparison) withTransactions() (held []inspect.Partition, withheld []string) {
	topics := map[string]bool{}
	for _, c := range m.Copies() {
		if c.Held() {
			held = append(held, c.Partition)
		}
		if c.Target != nil && c.Target.MayHoldOpen() {
			topics[c.Of.Target] = true
		}
	}
	return held, slices.Collect(maps.Keys(topics))
}

func (m *comparison) standbyTransactions(ctx context.Context, topics []string) []inspect.Finding {
	if len(topics) == 0 {
		return nil
	}
	cluster := m.standby.cluster
	s, err := cluster.scan(ctx, txn.Query{Topics: topics, Observe: m.Observe})
	if err != nil {
		m.standby.gaps.failBroker(describeIDs, cluster.seed, err)
		return nil
	}
	s.findReaders(ctx, s.watch(ctx, nil).Troubled())
	m.standby.gaps.merge(&s.gaps)
	return txn.Checks.Run(txn.Assess(&s.snapshot))
}
