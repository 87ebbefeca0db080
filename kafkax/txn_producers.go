package kafkax

import (
	"context"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

// A Flink sink leaves a dead producer on each partition at each checkpoint, and
// the broker remembers them for a day. Small requests keep the answers small.
const producersPerRequest = 100

var readProducers = task{"read open transactions", "Read on the topic"}

type producerState = kmsg.DescribeProducersResponseTopicPartitionActiveProducer

// eachProducer calls visit, from one goroutine at a time, for every producer
// that the partitions' leaders remember. It returns the partitions that it read.
func (l *Layout) eachProducer(ctx context.Context, partitions []inspect.Partition, gaps *gapLog,
	visit func(inspect.Partition, producerState),
) map[inspect.Partition]bool {
	var mu sync.Mutex
	read := map[inspect.Partition]bool{}
	askLeaders(l, partitions, producersPerRequest, readProducers, gaps, func(b *Broker, chunk []inspect.Partition) (struct{}, error) {
		req := kmsg.NewPtrDescribeProducersRequest()
		for name, numbers := range inspect.ByTopic(chunk) {
			req.Topics = append(req.Topics, kmsg.DescribeProducersRequestTopic{Topic: name, Partitions: numbers})
		}
		resp, err := req.RequestWith(ctx, b)
		if err != nil {
			return struct{}{}, err
		}

		mu.Lock()
		defer mu.Unlock()
		for _, topic := range resp.Topics {
			for _, row := range topic.Partitions {
				p := inspect.Partition{Topic: topic.Topic, Number: row.Partition}
				if err := kerr.ErrorForCode(row.ErrorCode); err != nil {
					gaps.failPartition(readProducers, p, err)
					continue
				}
				read[p] = true
				for _, producer := range row.ActiveProducers {
					visit(p, producer)
				}
			}
		}
		return struct{}{}, nil
	})
	return read
}

// openWrites returns the transactions that the partitions hold open, and the partitions that it read.
func (l *Layout) openWrites(ctx context.Context, partitions []inspect.Partition, gaps *gapLog) (map[txn.Writer]txn.Write, map[inspect.Partition]bool) {
	writes := map[txn.Writer]txn.Write{}
	read := l.eachProducer(ctx, partitions, gaps, func(p inspect.Partition, producer producerState) {
		if producer.CurrentTxnStartOffset < 0 {
			return
		}
		writer := txn.Writer{ProducerID: producer.ProducerID, Partition: p}
		writes[writer] = txn.Write{
			Writer:           writer,
			Epoch:            int16(producer.ProducerEpoch),
			CoordinatorEpoch: producer.CoordinatorEpoch,
			StartOffset:      producer.CurrentTxnStartOffset,
			LastSequence:     producer.LastSequence,
			LastTimestamp:    producer.LastTimestamp,
		}
	})
	return writes, read
}
