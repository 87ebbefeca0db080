package kafkax

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

// A hang is proved by reading the partition, then the coordinators, then the
// partition again. If the leader holds the same producer id open at the same
// offset both times, that transaction was open all along. Had a coordinator
// known of it, the read in between would have shown so. No age is involved.
//
// A broker's word alone does not make it the coordinator. On Kafka 3, one that is
// deposed while it loads answers from that state until it next leads (KAFKA-18137).

// A claim is a broker's word that one of its ids has a producer id.
type claim struct {
	broker *Broker
	entry  txn.Entry
}

// A proof holds the reads that follow the first read of the partitions.
type proof struct {
	claims map[int64][]claim
	// complete reports that the claims come from every coordinator partition.
	complete bool
	// loading reports that a broker was taking over a coordinator partition. The
	// one that gives it up may still answer, with what it knew before.
	loading bool
	// seated holds the coordinator partitions whose leader, before it was asked, knew that it led.
	seated map[inspect.Partition]int64
	again  map[txn.Writer]txn.Write
	reread map[inspect.Partition]bool
	// led holds the partitions whose leader afterwards still led at its first epoch.
	// A follower answers DescribeProducers too, from a log that may trail.
	led   map[inspect.Partition]int64
	after *Layout // nil if it could not be read
}

func (p proof) isSeated(coordinator int) bool {
	_, seated := p.seated[inspect.Partition{Topic: txnStateTopic, Number: int32(coordinator)}]
	return seated
}

// prove settles the writes that no open transaction accounts for. On a busy
// cluster most of them merely began or ended during the scan.
func (s *scan) prove(ctx context.Context, suspects []txn.Write) []txn.Orphan {
	if len(suspects) == 0 {
		return nil
	}
	p := s.gatherProof(ctx, suspects)

	var orphans []txn.Orphan
	for _, write := range suspects {
		claims := p.claims[write.ProducerID]
		if c, ok := s.layout.rightful(claims); ok && c.entry.Holds(write.Partition) {
			s.first.IDs[c.entry.ID] = c.entry
			continue
		}
		if again, open := p.again[write.Writer]; open && again.StartOffset == write.StartOffset {
			write = again
		} else if p.reread[write.Partition] {
			continue
		}

		orphan := txn.Orphan{Write: write, Doubt: s.doubt(p, write)}
		if len(claims) > 0 {
			orphan.Owner = claims[0].entry
		}
		s.noteDoubt(orphan)
		orphans = append(orphans, orphan)
	}
	slices.SortFunc(orphans, func(a, b txn.Orphan) int {
		return cmp.Or(a.Partition.Compare(b.Partition), cmp.Compare(a.StartOffset, b.StartOffset))
	})
	return orphans
}

func (s *scan) gatherProof(ctx context.Context, suspects []txn.Write) proof {
	producers, partitionSet := map[int64]bool{}, map[inspect.Partition]bool{}
	for _, write := range suspects {
		producers[write.ProducerID], partitionSet[write.Partition] = true, true
	}
	partitions := slices.Collect(maps.Keys(partitionSet))

	var p proof
	var err error
	var unlogged gapLog // a failure here becomes the doubt of an orphan, which is a gap
	var seating sync.WaitGroup
	seating.Go(func() {
		p.seated = s.layout.offsets(ctx, s.layout.Partitions([]string{txnStateTopic}), endOffset, &unlogged)
	})
	read := func() {
		seating.Wait()
		p.claims, err = s.layout.claims(ctx, slices.Collect(maps.Keys(producers)))
	}
	if len(s.access.hiddenIDs) > 0 {
		read() // the listings are incomplete whoever owns the partitions
	} else {
		p.complete = s.layout.whileOwned(ctx, probeStem, read) && err == nil
	}

	p.loading = errors.Is(err, kerr.CoordinatorLoadInProgress)

	p.again, p.reread = s.layout.openWrites(ctx, partitions, &unlogged)
	p.led = s.layout.offsets(ctx, partitions, endOffset, &unlogged)
	p.after, _ = s.cluster.Layout(ctx, append(slices.Collect(maps.Keys(inspect.ByTopic(partitions))), txnStateTopic))
	return p
}

// claims asks every broker which of its ids have these producer ids.
func (l *Layout) claims(ctx context.Context, producers []int64) (map[int64][]claim, error) {
	type answer struct {
		descriptions []description
		err          error
	}
	claims := map[int64][]claim{}
	var errs []error
	for b, a := range onEach(l.Brokers, func(b *Broker) answer {
		listed, err := b.list(ctx, func(req *kmsg.ListTransactionsRequest) { req.ProducerIDFilters = producers })
		if err != nil {
			return answer{err: err}
		}
		ids := make([]string, len(listed))
		for i, row := range listed {
			ids[i] = row.TransactionalID
		}
		descriptions, err := b.describe(ctx, ids)
		return answer{descriptions, err}
	}) {
		errs = append(errs, a.err)
		for _, d := range a.descriptions {
			errs = append(errs, d.err)
			if d.entry.State != txn.Absent {
				claims[d.entry.ProducerID] = append(claims[d.entry.ProducerID], claim{b, d.entry})
			}
		}
	}
	return claims, errors.Join(errs...)
}

// rightful returns the claim of the id's coordinator or, if the layout hides who that is, the only claim.
func (l *Layout) rightful(claims []claim) (claim, bool) {
	for _, c := range claims {
		if leader, visible := l.coordinator(c.entry.ID); leader.Broker == c.broker || !visible && len(claims) == 1 {
			return c, true
		}
	}
	return claim{}, false
}

// doubt says what is missing from the proof that a write hangs.
func (s *scan) doubt(p proof, write txn.Write) txn.Doubt {
	_, led := p.led[write.Partition]
	if !led || !p.reread[write.Partition] || p.after == nil || p.after.Leader(write.Partition) != s.layout.Leader(write.Partition) {
		return txn.DoubtLeader
	}

	coordinators := s.layout.Topics[txnStateTopic].Leaders

	// A producer id belongs to one transactional id. Once that id's coordinator
	// has spoken, it does not matter what the others hold, or hide.
	if claims := p.claims[write.ProducerID]; len(claims) > 0 {
		id := claims[0].entry.ID
		before, visible := s.layout.coordinator(id)
		after, _ := p.after.coordinator(id)
		seated := !visible || p.isSeated(coordinatorPartition(id, len(coordinators)))
		if _, ok := s.layout.rightful(claims); !ok || !seated || len(claims) > 1 || p.loading || before != after {
			return txn.DoubtCoordinator
		}
		return txn.Proven
	}

	switch {
	case len(s.access.hiddenIDs) > 0:
		return txn.DoubtHidden
	case !p.complete || len(p.seated) < len(coordinators) || !slices.Equal(coordinators, p.after.Topics[txnStateTopic].Leaders):
		return txn.DoubtCoordinator
	case s.access.denyRulesUnknown:
		return txn.DoubtDenyRule
	}
	return txn.Proven
}

func (s *scan) noteDoubt(o txn.Orphan) {
	reason := inspect.Denied
	switch o.Doubt {
	case txn.Proven:
		if o.Owner.State.Open() {
			s.gaps.noteMove() // a live writer's next step may take it over, so it must outlast a second look
		}
		return
	case txn.DoubtLeader, txn.DoubtCoordinator:
		reason = inspect.Unreachable
		s.gaps.noteMove()
	}
	s.gaps.add(reason, "open transaction on", fmt.Sprintf("%s (producer %d)", o.Partition, o.ProducerID),
		"cannot tell whether it hangs: "+string(o.Doubt))
}
