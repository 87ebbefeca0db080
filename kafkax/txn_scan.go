package kafkax

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

// neighbourRounds bounds how far the trail of an idle job's ids is followed.
const neighbourRounds = 10

// A scan is one attempt to read the cluster's transactions.
type scan struct {
	cluster *Cluster
	layout  *Layout
	access  access
	gaps    gapLog
	// optional logs the reads that add evidence, and that ACLs may deny without a gap.
	optional gapLog

	snapshot   txn.Snapshot
	first      txn.Sample
	clockError time.Duration
	// standings, if set, is filled in too, from the same layout and offsets.
	standings *standings
}

// Transactions finds the open transactions that the query covers, and gathers
// what is needed to judge them. It calls waiting before it waits for a later sample.
func (c *Cluster) Transactions(ctx context.Context, query txn.Query, waiting func()) (*txn.Snapshot, []inspect.Gap, error) {
	s, err := c.scan(ctx, query)
	if err != nil {
		return nil, nil, err
	}
	assessment := s.watch(ctx, waiting)
	s.snapshot.Unread, s.snapshot.ACLsUnread = s.gaps.list(), s.access.denyRulesUnknown
	if !query.NoReaders {
		s.findReaders(ctx, assessment.Troubled())
	}
	return &s.snapshot, s.gaps.list(), nil
}

func (c *Cluster) scan(ctx context.Context, query txn.Query) (*scan, error) {
	return whileMoving(ctx, func() (*scan, *gapLog, error) {
		s := &scan{cluster: c, snapshot: txn.Snapshot{Query: query}}
		return s, &s.gaps, s.run(ctx)
	})
}

func (s *scan) run(ctx context.Context) error {
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() { s.access = s.cluster.access(ctx, &s.gaps) })

	partitions, err := s.readLayout(ctx)
	if err != nil {
		return err
	}
	s.first = txn.Sample{IDs: map[string]txn.Entry{}, Writes: map[txn.Writer]txn.Write{}}
	s.snapshot.Bounds = map[inspect.Partition]inspect.Bounds{}
	wg.Go(func() {
		s.readIDs(ctx)
		read := time.Now()
		s.clockError = s.cluster.clockErrorFor(ctx, s.layout, s.first.IDs)
		if s.first.At = read.Add(s.clockError); s.clockError > 0 {
			s.readNeighbours(ctx) // of the transactions that our clock took for young
		}
	})
	if len(s.snapshot.Prefixes) > 0 || s.snapshot.AllPrefixes {
		wg.Go(func() { s.readBrokerLimits(ctx) })
	}
	if s.standings == nil {
		s.readPartitions(ctx, partitions, &s.gaps)
	} else {
		s.readPinned(ctx, s.standings.readAll(ctx, s.layout, partitions, &s.gaps), &s.gaps)
	}
	wg.Wait()

	if s.snapshot.WholeCluster() && len(partitions)+len(s.first.IDs) == 0 && s.access.hidesAll() {
		return lockedOut("Read on topic * and Describe on transactional id *")
	}
	s.noteHidden()
	s.snapshot.Orphans = s.prove(ctx, s.unclaimed())
	s.readAroundPrefixes(ctx)
	s.snapshot.ClusterID, s.snapshot.Samples = s.layout.ClusterID, []txn.Sample{s.first}
	if s.snapshot.Strict {
		s.gaps.merge(&s.optional)
	} else {
		s.gaps.merge(&s.optional, inspect.Denied)
	}
	return nil
}

// readLayout reads the layout, and returns the partitions to scan.
func (s *scan) readLayout(ctx context.Context) (partitions []inspect.Partition, err error) {
	topics := s.snapshot.Topics
	var asked []string
	if !s.snapshot.WholeCluster() {
		asked = append(slices.Clone(topics), txnStateTopic)
	}
	if s.layout, err = s.cluster.Layout(ctx, asked); err != nil {
		return nil, err
	}
	if err := s.cluster.requireTopics(ctx, s.layout, topics, &s.gaps); err != nil {
		return nil, err
	}
	if s.snapshot.WholeCluster() {
		topics = slices.DeleteFunc(slices.Collect(maps.Keys(s.layout.Topics)), func(name string) bool { return name == txnStateTopic })
	}

	if _, listed := s.layout.Topics[txnStateTopic]; !listed {
		// Only asking by name tells a hidden topic from one that is not there yet.
		byName, err := s.cluster.Layout(ctx, []string{txnStateTopic})
		if err != nil {
			return nil, err
		}
		s.layout.Topics[txnStateTopic] = byName.Topics[txnStateTopic]
	}
	s.layout.noteLeaderless(txnStateTopic, "transactions", &s.gaps)
	return s.layout.Partitions(topics), nil
}

// readPartitions reads the transactions that the partitions hold open. Offsets
// are cheap to read and producers are not, so offsets choose where to look.
func (s *scan) readPartitions(ctx context.Context, partitions []inspect.Partition, gaps *gapLog) {
	s.readPinned(ctx, s.layout.bounds(ctx, partitions, gaps), gaps)
}

func (s *scan) readPinned(ctx context.Context, bounds map[inspect.Partition]inspect.Bounds, gaps *gapLog) {
	var pinned []inspect.Partition
	for p, b := range bounds {
		if b.MayHoldOpen() {
			s.snapshot.Bounds[p], pinned = b, append(pinned, p)
		}
	}
	writes, _ := s.layout.openWrites(ctx, pinned, gaps)
	maps.Copy(s.first.Writes, writes)
}

// readIDs describes the open ids, and those that tell of their writers.
func (s *scan) readIDs(ctx context.Context) {
	var ids []string
	if len(s.snapshot.Prefixes) > 0 || s.snapshot.AllPrefixes {
		ids = s.takeCensus(ctx)
	}
	if s.snapshot.WholeCluster() || len(s.snapshot.Topics) > 0 {
		ids = append(ids, s.layout.openIDs(ctx, &s.gaps)...)
	}
	s.layout.describe(ctx, ids, s.first.IDs, &s.gaps)
	s.layout.describeNamed(ctx, s.snapshot.IDs, s.first.IDs, &s.gaps)

	s.first.At = time.Now() // until the brokers' clock is known
	s.readNeighbours(ctx)
}

func (s *scan) readNeighbours(ctx context.Context) {
	defer s.first.Thin()
	for range neighbourRounds {
		ids, known := s.snapshot.Neighbours(s.first), len(s.first.IDs)
		// An ACL may name an id and not its neighbours, which then stay unknown.
		s.layout.describe(ctx, ids, s.first.IDs, &s.optional)
		if len(ids) == 0 || len(s.first.IDs) < known+len(ids) {
			return
		}
	}
}

// unclaimed returns the open writes that no open transaction lists.
func (s *scan) unclaimed() []txn.Write {
	suspects := maps.Clone(s.first.Writes)
	for _, entry := range s.first.IDs {
		for _, p := range entry.Partitions {
			if entry.State.Open() {
				delete(suspects, txn.Writer{ProducerID: entry.ProducerID, Partition: p})
			}
		}
	}
	return slices.Collect(maps.Values(suspects))
}

func (s *scan) noteHidden() {
	for _, pattern := range s.access.hiddenIDs {
		// Credentials for the queried prefixes are enough for them, and the census has probed those.
		if len(s.snapshot.Prefixes)+len(s.snapshot.IDs) == 0 || s.snapshot.Everything || s.snapshot.AllPrefixes || s.hidesPartOfAPrefix(pattern) {
			s.gaps.fail(task{"see every transaction", "Describe on these transactional ids"}, "transactional id", pattern, kerr.TransactionalIDAuthorizationFailed)
		}
	}
	if s.snapshot.WholeCluster() {
		for _, pattern := range s.access.hiddenTopics {
			s.gaps.fail(seeEveryTopic, "topic", pattern, kerr.TopicAuthorizationFailed)
		}
	}
}
