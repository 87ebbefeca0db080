package kafkax

import (
	"context"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/fkinspect/inspect"
)

// onEach calls f for every broker at once, and returns the results by broker.
func onEach[R any](brokers []*Broker, f func(*Broker) R) map[*Broker]R {
	results := make([]R, len(brokers))
	var wg sync.WaitGroup
	for i, broker := range brokers {
		wg.Go(func() { results[i] = f(broker) })
	}
	wg.Wait()

	byBroker := make(map[*Broker]R, len(brokers))
	for i, broker := range brokers {
		byBroker[broker] = results[i]
	}
	return byBroker
}

// chunksInFlight saves round trips and costs a broker nothing, as it serves a connection's requests one at a time.
const chunksInFlight = 8

// inChunks calls ask for each chunk of the items, several at once. It returns
// the answers that it got, and the first error, after which it asks no more.
func inChunks[T, R any](items []T, size int, ask func([]T) (R, error)) ([]R, error) {
	var mu sync.Mutex
	var answers []R
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(chunksInFlight)
	for chunk := range slices.Chunk(items, size) {
		if failed.Err() != nil {
			break
		}
		group.Go(func() error {
			answer, err := ask(chunk)
			if err == nil {
				mu.Lock()
				defer mu.Unlock()
				answers = append(answers, answer)
			}
			return err
		})
	}
	err := group.Wait()
	return answers, err
}

// askLeaders sends each leader its partitions in chunks of the given size, all
// leaders at once, and returns their answers. Partitions without a leader, and
// leaders that do not answer, become gaps.
func askLeaders[R any](l *Layout, partitions []inspect.Partition, chunkSize int, t task, gaps *gapLog,
	ask func(*Broker, []inspect.Partition) (R, error),
) []R {
	led := map[*Broker][]inspect.Partition{}
	for _, p := range partitions {
		if leader := l.leaderOrGap(p, gaps); leader != nil {
			led[leader] = append(led[leader], p)
		}
	}
	answers := onEach(slices.Collect(maps.Keys(led)), func(b *Broker) []R {
		answers, err := inChunks(led[b], chunkSize, func(chunk []inspect.Partition) (R, error) { return ask(b, chunk) })
		if err != nil {
			gaps.failBroker(t, b, err)
		}
		return answers
	})
	return slices.Concat(slices.Collect(maps.Values(answers))...)
}

// leaderOrGap returns the broker that leads a partition. If none does, it logs a gap and returns nil.
func (l *Layout) leaderOrGap(p inspect.Partition, gaps *gapLog) *Broker {
	leader := l.Leader(p).Broker
	if leader == nil {
		gaps.fail(task{what: "read the partition"}, "partition", p.String(), errNoLeader)
	}
	return leader
}
