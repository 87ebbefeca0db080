package flinkx

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/klauspost/compress/s2"
)

// A listState says where the elements of a list lie in a stream, one after another.
//
// Flink records an offset for each, but only the first can be trusted: with
// compression, 1.18.1 gives them all the same one.
type listState struct {
	start int64
	count int32
}

func (c *cursor) listState() listState {
	offsets := cursor{rest: c.longs()}
	return listState{count: int32(len(offsets.rest) / 8), start: offsets.i64()}
}

// An elementReader reads the elements of list state. It keeps one
// decompressor, whose buffers are large beside an element.
type elementReader struct {
	snappy *s2.Reader
}

// each calls read with the payload of every element of a state.
func (r *elementReader) each(s *stream, state string, read func(payload)) error {
	const withCompression = 6
	list := s.states[state]
	if list.count == 0 {
		return nil
	}
	if s.err != nil {
		return s.err
	}
	header := cursor{rest: s.data}
	version := header.i32()
	if version > withCompression {
		return fmt.Errorf("its state is in the unknown format %d", version)
	}

	// The offset skips the descriptions of serializers, which only Java can read.
	c := cursor{rest: s.data}
	c.take(int(list.start))
	next := c.blob
	if version == withCompression && header.u8() != 0 {
		next = r.decompress(&c)
	}
	c.repeat(list.count, func() {
		element := cursor{rest: next()}
		if p := element.payload(); element.done() {
			read(p)
		} else {
			c.failf("an element does not match its length")
		}
	})
	if c.err != nil {
		return fmt.Errorf("its state is damaged: %w", c.err)
	}
	return nil
}

// decompress returns a function that reads blobs from the Snappy frames at the cursor.
func (r *elementReader) decompress(c *cursor) func() []byte {
	const snappyBlock = 64 << 10
	if r.snappy == nil {
		r.snappy = s2.NewReader(nil, s2.ReaderMaxBlockSize(snappyBlock), s2.ReaderIgnoreStreamIdentifier())
	}
	r.snappy.Reset(bytes.NewReader(c.rest))
	return func() []byte {
		var length uint32
		var blob bytes.Buffer // grows with what is there, not with what the length claims
		err := binary.Read(r.snappy, binary.BigEndian, &length)
		if err == nil {
			_, err = io.CopyN(&blob, r.snappy, int64(length))
		}
		if err != nil {
			c.failf("%w", err)
		}
		return blob.Bytes()
	}
}
