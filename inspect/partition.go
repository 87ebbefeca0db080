package inspect

import (
	"cmp"
	"strconv"
)

// Partition names one partition of a topic.
type Partition struct {
	Topic  string `json:"topic"`
	Number int32  `json:"partition"`
}

// String returns the name that Kafka's own logs use, such as "orders-3".
func (p Partition) String() string { return p.Topic + "-" + strconv.Itoa(int(p.Number)) }

// Compare orders partitions by topic, then by number.
func (p Partition) Compare(other Partition) int {
	return cmp.Or(cmp.Compare(p.Topic, other.Topic), cmp.Compare(p.Number, other.Number))
}

// ByTopic groups partition numbers under their topic.
func ByTopic(partitions []Partition) map[string][]int32 {
	numbers := map[string][]int32{}
	for _, p := range partitions {
		numbers[p.Topic] = append(numbers[p.Topic], p.Number)
	}
	return numbers
}

// Bounds are the offsets that delimit a partition's log.
type Bounds struct {
	Start  int64 // the first offset that is still stored
	Stable int64 // the last stable offset, where read_committed consumers stop
	End    int64 // the high watermark
}

// ReadableEnd returns the offset at which read_committed consumers stop. After
// DeleteRecords, Kafka 4 can leave the stable offset below the start.
func (b Bounds) ReadableEnd() int64 { return max(b.Stable, b.Start) }

// Withheld counts the offsets that read_committed consumers cannot reach.
func (b Bounds) Withheld() int64 { return max(0, b.End-b.ReadableEnd()) }

// MayHoldOpen reports whether a transaction may be open on the partition. An
// emptied log shows no stable offset to lag, and blocks again at its next write.
func (b Bounds) MayHoldOpen() bool { return b.Stable < b.End || b.End > 0 && b.Start == b.End }
