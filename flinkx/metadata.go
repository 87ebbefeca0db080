package flinkx

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
)

// Flink 1.11 to 1.15 wrote version 3, and each later version is named for what it added.
const (
	firstVersion   = 3
	withProperties = 4 // 1.16
	withNames      = 5 // 2.0
	withChannelTag = 6 // 2.1
	lastVersion    = withChannelTag
)

var (
	metadataMagic  = []byte{0x49, 0x60, 0x67, 0x2D}
	errNotMetadata = errors.New("it is not a Flink _metadata file")
)

// metadata is the part of a _metadata file that can lead to Kafka state.
type metadata struct {
	checkpointID int64
	savepoint    bool
	operators    []*operator
}

type operator struct {
	name        string
	coordinator handle
	streams     []*stream // one for each subtask that has state of a known name
	// An unaligned checkpoint holds the records that were on their way in or out.
	inputInFlight, outputInFlight bool
}

// A stream holds one subtask's operator state.
type stream struct {
	handle
	states map[string]listState // those of a known name
	err    error                // from loading it
}

// metadataCursor reads the layout of Flink's MetadataV2V3SerializerBase. Its
// parts carry no lengths, so nothing after an unknown tag can be read.
type metadataCursor struct {
	cursor
	version int32
	depth   int // of nested handles
}

func parseMetadata(data []byte) (*metadata, error) {
	c := &metadataCursor{cursor: cursor{rest: data}}
	if !bytes.Equal(c.take(len(metadataMagic)), metadataMagic) {
		return nil, errNotMetadata
	}
	if c.version = c.i32(); c.err == nil && (c.version < firstVersion || c.version > lastVersion) {
		return nil, fmt.Errorf("its format is version %d, and this fkinspect reads versions %d to %d (Flink 1.11 to 2.2)",
			c.version, firstVersion, lastVersion)
	}

	m := &metadata{checkpointID: c.i64()}
	c.list(func() { c.i32(); c.blob() }) // the state of master hooks
	c.list(func() {
		if op := c.operator(); len(op.streams) > 0 || op.coordinator.data != nil {
			m.operators = append(m.operators, op)
		}
	})
	if c.version >= withProperties {
		m.savepoint = c.properties()
	}
	switch {
	case errors.Is(c.err, errShort):
		return nil, fmt.Errorf("it is truncated or damaged: it needs more than its %d bytes", len(data))
	case c.err != nil:
		return nil, fmt.Errorf("it is damaged near byte %d: %w", len(data)-len(c.rest), c.err)
	case !c.done():
		return nil, fmt.Errorf("it is damaged: it goes on after byte %d", len(data)-len(c.rest))
	}
	return m, nil
}

func (c *metadataCursor) operator() *operator {
	const fullyFinished = -1
	var name, uid string
	if c.version >= withNames {
		name, uid = c.utf(), c.utf()
	}
	op := &operator{name: cmp.Or(name, uid, hex.EncodeToString(c.take(16)))}
	c.take(8) // parallelism and its maximum
	op.coordinator = c.streamHandle()
	if subtasks := c.i32(); subtasks != fullyFinished {
		c.repeat(subtasks, func() { c.subtask(op) })
	}
	return op
}

func (c *metadataCursor) subtask(op *operator) {
	if index := c.i32(); index < 0 {
		return // it has finished
	}
	for range 2 { // managed, then raw
		if c.i32() == 0 {
			continue
		}
		if s := c.operatorHandle(); s.states != nil {
			op.streams = append(op.streams, &s)
		}
	}
	c.keyedHandle()
	c.keyedHandle()
	c.list(func() { c.channelHandle(); op.inputInFlight = true })
	c.list(func() { c.channelHandle(); op.outputInFlight = true })
}

// properties reads the Java-serialised object that ends the file, and reports
// whether it describes a savepoint. The object is null or ends in an enum
// constant, which shows that the file is whole.
func (c *metadataCursor) properties() (savepoint bool) {
	const header, null, text = "\xAC\xED\x00\x05", "\x70", 0x74
	if start := c.take(len(header)); c.err == nil && string(start) != header {
		c.failf("its properties are missing")
	}
	object := c.take(len(c.rest))
	endsIn := func(constant string) bool {
		return bytes.HasSuffix(object, append(binary.BigEndian.AppendUint16([]byte{text}, uint16(len(constant))), constant...))
	}
	constants := []string{"FORWARD_BACKWARD", "FORWARD", "NO_SHARING", "NONE", "SUSPEND", "TERMINATE"}
	if string(object) != null && !slices.ContainsFunc(constants, endsIn) {
		c.failf("%w", errShort)
	}
	return bytes.Contains(object, []byte("SavepointType"))
}
