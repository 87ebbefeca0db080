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

// Bounds are the offsets that delimit a partition's log.
type Bounds struct {
	Start  int64 // the first offset that is still stored
	Stable int64 // the last stable offset, where read_committed consumers stop
	End    int64 // the high watermark
}

// Withheld counts the offsets that read_committed consumers cannot reach.
// After DeleteRecords, Kafka 4 can leave the stable offset below the start.
func (b Bounds) Withheld() int64 { return max(0, b.End-max(b.Stable, b.Start)) }
