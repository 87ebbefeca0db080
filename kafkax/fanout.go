package kafkax

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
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
