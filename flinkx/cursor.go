package flinkx

import (
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

var errShort = errors.New("it ends too soon")

// A cursor reads what Java's DataOutput wrote. After its first error it yields
// zeros, so a layout can be read straight through and checked once. It slices
// and never copies, so no length in a file can make it allocate.
type cursor struct {
	rest []byte
	err  error
}

func (c *cursor) failf(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
}

// done reports whether everything was read, and nothing more.
func (c *cursor) done() bool { return c.err == nil && len(c.rest) == 0 }

func (c *cursor) take(n int) []byte {
	switch {
	case c.err != nil:
	case n < 0:
		c.failf("it has the negative length %d", n)
	case n > len(c.rest):
		c.err = errShort
	default:
		taken := c.rest[:n]
		c.rest = c.rest[n:]
		return taken
	}
	return nil
}

func (c *cursor) fixed(size int) uint64 {
	var padded [8]byte
	copy(padded[8-size:], c.take(size))
	return binary.BigEndian.Uint64(padded[:])
}

func (c *cursor) u8() byte     { return byte(c.fixed(1)) }
func (c *cursor) i16() int16   { return int16(c.fixed(2)) }
func (c *cursor) i32() int32   { return int32(c.fixed(4)) }
func (c *cursor) i64() int64   { return int64(c.fixed(8)) }
func (c *cursor) blob() []byte { return c.take(int(c.i32())) }

// rawUTF reads a string without decoding it.
func (c *cursor) rawUTF() []byte { return c.take(int(c.fixed(2))) }

// utf reads Java's modified UTF-8, which encodes each UTF-16 unit by itself.
func (c *cursor) utf() string {
	raw := c.rawUTF()
	if utf8.Valid(raw) {
		return string(raw)
	}
	var units []uint16
	for _, b := range raw {
		switch {
		case b >= 0xE0:
			units = append(units, uint16(b&0x0F))
		case b >= 0xC0:
			units = append(units, uint16(b&0x1F))
		case b >= 0x80 && len(units) > 0:
			units[len(units)-1] = units[len(units)-1]<<6 | uint16(b&0x3F)
		default:
			units = append(units, uint16(b))
		}
	}
	return string(utf16.Decode(units))
}

// list reads a count, and calls item that many times. Each call must read something.
func (c *cursor) list(item func()) { c.repeat(c.i32(), item) }

func (c *cursor) repeat(count int32, item func()) {
	if count < 0 {
		c.failf("it has the negative count %d", count)
	}
	for ; count > 0 && c.err == nil; count-- {
		item()
	}
}

// longs reads a list of int64, still encoded.
func (c *cursor) longs() []byte { return c.take(8 * int(c.i32())) }

// A payload is what one of Flink's SimpleVersionedSerializers wrote.
type payload struct {
	version int32
	data    []byte
}

func (p payload) cursor() *cursor { return &cursor{rest: p.data} }

func (c *cursor) payload() payload { return payload{c.i32(), c.blob()} }

// payloads reads a list of payloads that share a version. Each has a cursor of
// its own, which item must use up.
func (c *cursor) payloads(item func(version int32, c *cursor)) {
	version := c.i32()
	c.list(func() {
		inner := cursor{rest: c.blob()}
		if item(version, &inner); inner.err != nil {
			c.failf("%w", inner.err)
		} else if !inner.done() {
			c.failf("an entry of version %d is longer than its layout", version)
		}
	})
}
