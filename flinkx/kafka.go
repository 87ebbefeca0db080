package flinkx

import (
	"math"
	"strings"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
)

// Nothing in a checkpoint says which connector wrote a payload. Each function
// here takes one for Kafka's only if its version is known, its layout uses
// every byte, and its fields are plausible.

func kafkaCommittable(p payload) (checkpoint.Transaction, bool) {
	c := p.cursor()
	epoch, producerID, id := c.i16(), c.i64(), c.utf()
	return checkpoint.Transaction{ID: id, ProducerID: producerID, Epoch: epoch},
		p.version == 1 && c.done() && epoch >= 0 && producerID >= 0 && id != ""
}

func kafkaWriter(p payload) (prefix string, pooling, ok bool) {
	const incrementingIDs, poolingIDs = 0, 1
	c := p.cursor()
	prefix = c.utf()
	switch p.version {
	case 1:
		ok = true
	case 2:
		subtask, subtasks, naming := c.i32(), c.i32(), c.i32()
		c.list(func() { c.rawUTF(); c.i64() }) // ids that the committer's state has in full
		pooling = naming == poolingIDs
		ok = subtask < max(subtasks, 0) && (pooling || naming == incrementingIDs)
	}
	return prefix, pooling, ok && c.done() && prefix != ""
}

func kafkaSplit(p payload) (offset checkpoint.Offset, ok bool) {
	// Offsets below 0 stand for a start mode: earliest, latest or committed.
	const lowestMode, noStop = -3, math.MinInt64
	c := p.cursor()
	offset.Partition = c.partition()
	next, stop := c.i64(), c.i64()
	if next >= 0 {
		offset.Next = &next
	}
	return offset, p.version == 0 && c.done() && next >= lowestMode && (stop >= lowestMode || stop == noStop)
}

// isDynamicSplit recognises DynamicKafkaSource, which puts a cluster's name before each split.
func isDynamicSplit(p payload) bool {
	c := p.cursor()
	c.rawUTF()
	version := c.i32()
	_, ok := kafkaSplit(payload{version, c.rest})
	return ok && c.err == nil
}

// unassignedSplits returns the partitions that a source has discovered and has
// yet to give to a reader. The readers' own state has all the others.
func unassignedSplits(coordinator []byte) (offsets []checkpoint.Offset) {
	const unassigned = 1
	outer := cursor{rest: coordinator}
	outer.i32()
	p := outer.payload()
	c := p.cursor()
	keep := func(offset checkpoint.Offset) {
		if c.i32() == unassigned {
			offsets = append(offsets, offset)
		}
	}
	switch p.version {
	case 2:
		c.list(func() { keep(checkpoint.Offset{Partition: c.partition()}) })
	case 3:
		count, version := c.i32(), c.i32()
		c.repeat(count, func() {
			offset, ok := kafkaSplit(payload{version, c.blob()})
			if keep(offset); !ok {
				c.failf("not a Kafka split")
			}
		})
	}
	if c.u8(); !c.done() {
		return nil
	}
	return offsets
}

func (c *cursor) partition() inspect.Partition {
	p := inspect.Partition{Topic: c.utf(), Number: c.i32()}
	if p.Topic == "" || p.Number < 0 || strings.ContainsFunc(p.Topic, illegalInTopic) {
		c.failf("not a partition")
	}
	return p
}

func illegalInTopic(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '.' && r != '_' && r != '-'
}
