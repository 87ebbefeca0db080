package flinkx

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect/checkpoint"
)

// java encodes values as DataOutput does: a string as UTF, and a []byte with its length.
func java(values ...any) []byte {
	var out []byte
	for _, value := range values {
		switch value := value.(type) {
		case string:
			out = append(binary.BigEndian.AppendUint16(out, uint16(len(value))), value...)
		case []byte:
			out = append(binary.BigEndian.AppendUint32(out, uint32(len(value))), value...)
		case raw:
			out = append(out, value...)
		case int:
			out = binary.BigEndian.AppendUint32(out, uint32(value))
		default:
			out, _ = binary.Append(out, binary.BigEndian, value)
		}
	}
	return out
}

type raw []byte

// synthetic builds a version 3 file of these operators, for what no capture shows.
func synthetic(operators ...[]byte) []byte {
	return java(raw(metadataMagic), 3, int64(7), 0, len(operators), raw(bytes.Join(operators, nil)))
}

// operatorWith builds an operator whose one subtask has a list of payloads, and so many input channels.
func operatorWith(state string, inFlight int, payloads ...[]byte) []byte {
	stream, offsets := java(6, false), java(len(payloads))
	for _, p := range payloads {
		offsets = binary.BigEndian.AppendUint64(offsets, uint64(len(stream)))
		stream = append(stream, java(p)...)
	}
	channels := bytes.Repeat(java(0, 0, 0, 0, int64(0), byte(0)), inFlight)
	return java([16]byte{}, 1, 1, byte(0), 1, 0,
		1, byte(4), 1, state, byte(0), raw(offsets), byte(1), "", stream,
		0, byte(0), byte(0), inFlight, raw(channels), 0)
}

func committerWith(inFlight, subtaskVersion, committableVersion int, committable []byte) []byte {
	request := java(committableVersion, committable, 0, 0)
	subtask := java(0, 0, 1, request, 1, 0)
	collector := java(uint32(0xB91F252C), 1, 1, java(int64(7), 1, subtaskVersion, 1, subtask))
	return operatorWith(committerState, inFlight, java(2, collector))
}

func TestDoubtfulTransactionsAreUnreadable(t *testing.T) {
	writer := operatorWith(writerState, 0, java(1, java("orders")))
	committable := java(int16(0), int64(9), "orders-0-7")
	for name, tc := range map[string]struct {
		committer  []byte
		unreadable string
	}{
		"known":                   {committerWith(0, 2, 1, committable), ""},
		"another connector's":     {committerWith(0, 2, 1, java("s3://lake/orders-0-7.parquet")), ""},
		"a newer committable":     {committerWith(0, 2, 2, java(raw(committable), true)), "newer than this fkinspect"},
		"a newer subtask":         {committerWith(0, 3, 1, committable), "unknown version 3"},
		"committables in transit": {committerWith(1, 2, 1, committable), "in flight"},
	} {
		t.Run(name, func(t *testing.T) {
			c, err := DecodeCheckpoint(bytes.NewReader(synthetic(writer, tc.committer)))
			require.NoError(t, err)
			if gaps := c.Gaps(checkpoint.Transactions); tc.unreadable == "" {
				assert.Empty(t, gaps)
				assert.Equal(t, 1, len(c.Transactions)+len(c.Foreign))
			} else {
				require.Len(t, gaps, 1)
				assert.Contains(t, gaps[0].Detail, tc.unreadable)
			}
		})
	}
}

func TestAnotherClustersOffsetsAreUnreadable(t *testing.T) {
	split := java("orders", 0, int64(5), int64(-1<<63))
	c, err := DecodeCheckpoint(bytes.NewReader(synthetic(operatorWith(readerState, 0, java(1, java("east", 0, raw(split)))))))
	require.NoError(t, err)
	assert.Empty(t, c.Offsets)
	assert.Len(t, c.Gaps(checkpoint.Offsets), 1)
}

func TestPartitionsThatNoReaderHasYetAreListed(t *testing.T) {
	const assigned, unassigned = 0, 1
	split := func(partition int) []byte { return java("orders", partition, int64(-2), int64(-1<<63)) }
	for version, state := range map[int][]byte{
		2: java(2, "orders", 0, assigned, "orders", 1, unassigned, true),
		3: java(2, 0, split(0), assigned, split(1), unassigned, true),
	} {
		offsets := unassignedSplits(java(1, version, state))
		require.Len(t, offsets, 1)
		assert.Equal(t, "orders-1", offsets[0].String())
	}
}

func TestJavaStringsKeepCharactersOutsideTheBasicPlane(t *testing.T) {
	c := cursor{rest: java("é\xED\xA0\xBD\xED\xBA\x80\xC0\x80")}
	assert.Equal(t, "é🚀\x00", c.utf())
}

func TestEveryTruncationIsAnError(t *testing.T) {
	for _, file := range metadataOf(t, "*files*") {
		data := contentOf(t, file)
		for length := len(metadataMagic); length < len(data); length++ {
			_, err := parseMetadata(data[:length])
			require.ErrorContains(t, err, "truncated", "%d bytes of %s", length, file)
		}
	}
}

func TestALaterFormatIsRefused(t *testing.T) {
	_, err := parseMetadata(java(raw(metadataMagic), 7))
	assert.ErrorContains(t, err, "version 7")
}

func TestNoLengthMakesTheReaderAllocate(t *testing.T) {
	const snappyBuffers = 256 << 10
	data := contentOf(t, metadataOf(t, "1.18.1-compressed*")[0])
	for at := range len(data) - 4 {
		damaged := bytes.Clone(data)
		copy(damaged[at:], "\x7F\xFF\xFF\xF0")
		before := allocated()
		_, _ = DecodeCheckpoint(bytes.NewReader(damaged)) // either outcome will do
		require.Less(t, allocated()-before, uint64(10*len(data)+snappyBuffers), "at byte %d", at)
	}
}

func allocated() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

func FuzzDecodeCheckpoint(f *testing.F) {
	for _, file := range metadataOf(f, "*") {
		f.Add(contentOf(f, file))
	}
	f.Add(synthetic(committerWith(1, 2, 1, java(int16(0), int64(9), "orders-0-7"))))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := DecodeCheckpoint(bytes.NewReader(data))
		if err != nil {
			return
		}
		for _, held := range c.Transactions {
			require.True(t, held.ID != "" && held.ProducerID >= 0 && held.Epoch >= 0, "%+v", held)
		}
	})
}

func BenchmarkRead100MB(b *testing.B) {
	const size = 100e6
	// Splits are the smallest things that are decoded, and so the slowest way to fill a file.
	var splits [][]byte
	for i := range 500 {
		splits = append(splits, java(0, java(fmt.Sprint("orders.eu-west-1.v", i%20), i, int64(i), int64(-1<<63))))
	}
	for name, operator := range map[string][]byte{
		"splits":      operatorWith(readerState, 0, splits...),
		"other state": operatorWith("buffer", 0, splits...),
	} {
		file := filepath.Join(b.TempDir(), "_metadata")
		count := size / len(operator)
		require.NoError(b, os.WriteFile(file, java(raw(metadataMagic), 3, int64(7), 0, count, raw(bytes.Repeat(operator, count))), 0o600))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(size)
			b.ReportAllocs()
			for b.Loop() {
				_, err := ReadCheckpoint(b.Context(), file)
				require.NoError(b, err)
			}
		})
	}
}
