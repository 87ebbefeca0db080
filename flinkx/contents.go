package flinkx

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
)

// The names of operator state. Every Source and Sink connector shares the first three.
const (
	readerState         = "SourceReaderState"
	writerState         = "writer_raw_states"
	committerState      = "streaming_committer_raw_states"
	legacyConsumerState = "topic-partition-offset-states"
	legacyProducerState = "next-transactional-id-hint-v2"
)

var stateContent = map[string]checkpoint.Content{
	readerState:         checkpoint.Offsets,
	writerState:         checkpoint.Transactions,
	committerState:      checkpoint.Transactions,
	legacyConsumerState: checkpoint.Offsets,
	legacyProducerState: checkpoint.Transactions,
}

var (
	errLegacyProducer = errors.New("it is a FlinkKafkaProducer, whose state only Java can decode")
	errLegacyConsumer = errors.New("it is a FlinkKafkaConsumer, whose state only Java can decode")
	errDynamicSource  = errors.New("it is a DynamicKafkaSource, whose offsets belong to several clusters")
	errInFlight       = errors.New("some were in flight between the sink's writer and its committer")
	errNewCommittable = errors.New("they are in a format that is newer than this fkinspect")
)

// contents gathers the Kafka state of operators.
type contents struct {
	checkpoint.Checkpoint
	elements elementReader
	// strangers holds, for each committer, one committable that is not in Kafka's format.
	strangers map[*operator][]byte
}

func (m *metadata) contents() *checkpoint.Checkpoint {
	c := contents{strangers: map[*operator][]byte{}, Checkpoint: checkpoint.Checkpoint{
		ID: m.checkpointID, Savepoint: m.savepoint,
		Prefixes: []string{}, Transactions: []checkpoint.Transaction{},
		Offsets: make([]checkpoint.Offset, 0, m.splitCount()),
	}}
	for _, op := range m.operators {
		for _, offset := range unassignedSplits(op.coordinator.data) {
			c.addOffset(op, offset)
		}
		for _, s := range op.streams {
			c.readSource(op, s)
			c.readSink(op, s)
		}
	}
	c.Prefixes, c.Pooling = distinct(c.Prefixes, cmp.Compare), distinct(c.Pooling, cmp.Compare)
	c.classifyStrangers()

	c.Foreign = distinct(c.Foreign, cmp.Compare)
	c.Transactions = distinct(c.Transactions, func(a, b checkpoint.Transaction) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.ProducerID, b.ProducerID), cmp.Compare(a.Epoch, b.Epoch))
	})
	c.Unreadable = distinct(c.Unreadable, func(a, b checkpoint.Unreadable) int {
		return cmp.Or(cmp.Compare(a.Operator, b.Operator), cmp.Compare(a.Content, b.Content))
	})
	c.sortOffsets()
	return &c.Checkpoint
}

// sortOffsets orders them by partition and operator. It groups them by topic first,
// as comparing the names of a million would take longer than reading them.
func (c *contents) sortOffsets() {
	byTopic := map[string][]int32{}
	for i, offset := range c.Offsets {
		byTopic[offset.Topic] = append(byTopic[offset.Topic], int32(i))
	}
	sorted := make([]checkpoint.Offset, 0, len(c.Offsets))
	for _, topic := range slices.Sorted(maps.Keys(byTopic)) {
		first := len(sorted)
		for _, i := range byTopic[topic] {
			sorted = append(sorted, c.Offsets[i])
		}
		slices.SortFunc(sorted[first:], func(a, b checkpoint.Offset) int {
			if a.Number != b.Number {
				return cmp.Compare(a.Number, b.Number)
			}
			return strings.Compare(a.Operator, b.Operator)
		})
	}
	c.Offsets = sorted
}

// splitCount says how many offsets to make room for, within what the streams can hold.
func (m *metadata) splitCount() (count int) {
	const smallSplit = 64 // bytes, and more than an Offset takes
	for _, op := range m.operators {
		for _, s := range op.streams {
			count += min(int(s.states[readerState].count), len(s.data)/smallSplit)
		}
	}
	return count
}

func (c *contents) readSource(op *operator, s *stream) {
	if _, legacy := s.states[legacyConsumerState]; legacy {
		c.unreadable(op, checkpoint.Offsets, errLegacyConsumer)
	}
	c.each(op, s, readerState, func(p payload) {
		if offset, ok := kafkaSplit(p); ok {
			c.addOffset(op, offset)
		} else if isDynamicSplit(p) {
			c.unreadable(op, checkpoint.Offsets, errDynamicSource)
		} else {
			c.Foreign = append(c.Foreign, op.name)
		}
	})
}

func (c *contents) addOffset(op *operator, offset checkpoint.Offset) {
	offset.Operator = op.name
	c.Offsets = append(c.Offsets, offset)
}

func (c *contents) readSink(op *operator, s *stream) {
	if _, legacy := s.states[legacyProducerState]; legacy {
		c.unreadable(op, checkpoint.Transactions, errLegacyProducer)
	}
	c.each(op, s, writerState, func(p payload) {
		prefix, pooling, ok := kafkaWriter(p)
		if !ok {
			c.Foreign = append(c.Foreign, op.name)
			return
		}
		if c.Prefixes = append(c.Prefixes, prefix); pooling {
			c.Pooling = append(c.Pooling, prefix)
		}
		if op.outputInFlight {
			c.unreadable(op, checkpoint.Transactions, errInFlight)
		}
	})
	c.each(op, s, committerState, func(collector payload) {
		if op.inputInFlight {
			c.unreadable(op, checkpoint.Transactions, errInFlight)
		}
		c.unreadable(op, checkpoint.Transactions, committables(collector, func(p payload) {
			if t, ok := kafkaCommittable(p); ok {
				c.Transactions = append(c.Transactions, t)
			} else {
				c.strangers[op] = p.data
			}
		}))
	})
}

// classifyStrangers keeps a later format of Kafka's committables from passing
// for another connector's: whatever its layout, it holds an id under the prefix.
func (c *contents) classifyStrangers() {
	for op, stranger := range c.strangers {
		if slices.ContainsFunc(c.Prefixes, func(prefix string) bool { return mentionsID(stranger, prefix) }) {
			c.unreadable(op, checkpoint.Transactions, errNewCommittable)
		} else {
			c.Foreign = append(c.Foreign, op.name)
		}
	}
}

// mentionsID reports whether data holds a Java string that is a transactional id under the prefix.
func mentionsID(data []byte, prefix string) bool {
	for from := 2; from < len(data); from++ {
		at := bytes.Index(data[from:], []byte(prefix+"-"))
		if at < 0 {
			break
		}
		from += at
		c := cursor{rest: data[from-2:]}
		if id := c.rawUTF(); len(id) > len(prefix) && len(bytes.Trim(id[len(prefix):], "-0123456789")) == 0 {
			return true
		}
	}
	return false
}

func (c *contents) each(op *operator, s *stream, state string, read func(payload)) {
	c.unreadable(op, stateContent[state], c.elements.each(s, state, read))
}

// unreadable records why an operator's state cannot be read, unless err is nil.
func (c *contents) unreadable(op *operator, content checkpoint.Content, err error) {
	if err == nil {
		return
	}
	reason := inspect.Unsupported
	if errors.Is(err, fs.ErrPermission) {
		reason = inspect.Denied
	} else if errors.Is(err, errStateFile) {
		reason = inspect.Unreachable
	}
	c.Unreadable = append(c.Unreadable, checkpoint.Unreadable{Operator: op.name, Content: content, Reason: reason, Detail: err.Error()})
}

func distinct[T any](list []T, compare func(a, b T) int) []T {
	slices.SortStableFunc(list, compare)
	return slices.CompactFunc(list, func(a, b T) bool { return compare(a, b) == 0 })
}
