package flinkx

// A handle says where a stream of state is. The zero value is an empty stream.
type handle struct {
	data []byte // the stream itself, if it is inline or has been loaded

	file        string // else a URI, or a name beside _metadata
	relative    bool
	start, size int64
}

// Handles nest two deep in Flink's files.
const maxHandleDepth = 8

func (c *metadataCursor) nested(read func()) {
	if c.depth++; c.depth > maxHandleDepth {
		c.failf("its state handles nest too deeply")
	}
	read()
	c.depth--
}

func (c *metadataCursor) streamHandle() (h handle) {
	const absent, inline, absolute, keyGroups, relative, segment, emptySegment = 0, 1, 2, 3, 6, 15, 16
	switch tag := c.u8(); tag {
	case absent, emptySegment:
	case inline:
		c.rawUTF()
		h.data = c.blob()
	case absolute:
		h.size, h.file = c.i64(), c.utf()
	case relative:
		h.file, h.size, h.relative = c.utf(), c.i64(), true
	case segment:
		h.start, h.size = c.i64(), c.i64()
		c.i32() // scope
		h.file = c.utf()
		c.rawUTF()
	case keyGroups:
		c.nested(c.keyGroups)
	default:
		c.failf("it has a stream handle of the unknown kind %d", tag)
	}
	return h
}

func (c *metadataCursor) keyGroups() {
	c.i32()
	c.longs()
	c.streamHandle()
}

func (c *metadataCursor) operatorHandle() (s stream) {
	const absent, plain, merged = 0, 4, 17
	tag := c.u8()
	if tag != plain && tag != merged {
		if tag != absent {
			c.failf("it has an operator state handle of the unknown kind %d", tag)
		}
		return s
	}
	c.list(func() {
		name, _, list := c.rawUTF(), c.u8(), c.listState()
		if _, known := stateContent[string(name)]; known {
			if s.states == nil {
				s.states = map[string]listState{}
			}
			s.states[string(name)] = list
		}
	})
	if tag == merged {
		c.rawUTF()
		c.rawUTF()
		c.u8()
	}
	s.handle = c.streamHandle()
	return s
}

// keyedHandle skips a handle of keyed state. Most kinds have a later form that adds an id.
func (c *metadataCursor) keyedHandle() {
	const (
		absent                                = 0
		keyGroups, savepoint, keyGroupsWithID = 3, 7, 12
		incremental, incrementalWithID        = 5, 11
		changelog, changelogWithCheckpoint    = 8, 14
		changeBytes                           = 9
		changeFiles, changeFilesWithStorage   = 10, 13
	)
	const keyGroupRange, size, id = 8, 8, 8 // widths in bytes
	switch tag := c.u8(); tag {
	case absent:
	case keyGroups, savepoint:
		c.keyGroups()
	case keyGroupsWithID:
		c.keyGroups()
		c.rawUTF()
	case incremental, incrementalWithID:
		c.take(id)
		c.rawUTF()
		c.take(keyGroupRange)
		if tag == incrementalWithID {
			c.take(size)
		}
		c.streamHandle()
		for range 2 { // shared files, then private ones
			c.list(func() { c.rawUTF(); c.streamHandle() })
		}
		if tag == incrementalWithID {
			c.rawUTF()
		}
	case changelog, changelogWithCheckpoint:
		c.take(keyGroupRange + size)
		c.nested(func() { c.list(c.keyedHandle); c.list(c.keyedHandle) })
		c.take(id)
		if tag == changelogWithCheckpoint {
			c.take(id)
		}
		c.rawUTF()
	case changeBytes:
		c.take(keyGroupRange + 2*id)
		c.list(func() { c.i32(); c.blob() })
		c.rawUTF()
	case changeFiles, changeFilesWithStorage:
		c.take(keyGroupRange)
		c.list(func() { c.i64(); c.streamHandle() })
		c.take(2 * size)
		c.rawUTF()
		if tag == changeFilesWithStorage {
			c.rawUTF()
		}
	default:
		c.failf("it has a keyed state handle of the unknown kind %d", tag)
	}
}

// channelHandle skips a handle of records in flight.
func (c *metadataCursor) channelHandle() {
	const input, output, mergedInput, mergedOutput = 1, 2, 3, 4
	tag := byte(input)
	if c.version >= withChannelTag {
		tag = c.u8()
	}
	switch tag {
	case input, output:
		c.take(3 * 4) // subtask and channel
		c.longs()
		c.i64()
		c.streamHandle()
	case mergedInput, mergedOutput:
		c.take(4 + 8) // subtask and size
		c.streamHandle()
		c.blob()
	default:
		c.failf("it has a channel state handle of the unknown kind %d", tag)
	}
}
