package flinkx

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/flinkx/flinktest"
	"example.com/fkinspect/inspect/checkpoint"
)

func TestDoubtfulTransactionsAreUnreadable(t *testing.T) {
	writer := flinktest.Operator(writerState, 0, flinktest.Java(1, flinktest.Java("orders")))
	committable := flinktest.Java(int16(0), int64(9), "orders-0-7")
	for name, tc := range map[string]struct {
		committer  []byte
		unreadable string
	}{
		"known":                   {flinktest.Committer(0, 2, 1, committable), ""},
		"another connector's":     {flinktest.Committer(0, 2, 1, flinktest.Java("s3://lake/orders-0-7.parquet")), ""},
		"a newer committable":     {flinktest.Committer(0, 2, 2, flinktest.Java(flinktest.Raw(committable), true)), "newer than this fkinspect"},
		"a newer subtask":         {flinktest.Committer(0, 3, 1, committable), "unknown version 3"},
		"committables in transit": {flinktest.Committer(1, 2, 1, committable), "in flight"},
	} {
		t.Run(name, func(t *testing.T) {
			c, err := DecodeCheckpoint(bytes.NewReader(flinktest.Metadata(writer, tc.committer)))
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
	split := flinktest.Java("orders", 0, int64(5), int64(-1<<63))
	c, err := DecodeCheckpoint(bytes.NewReader(flinktest.Metadata(flinktest.Operator(readerState, 0, flinktest.Java(1, flinktest.Java("east", 0, flinktest.Raw(split)))))))
	require.NoError(t, err)
	assert.Empty(t, c.Offsets)
	assert.Len(t, c.Gaps(checkpoint.Offsets), 1)
}

func TestPartitionsThatNoReaderHasYetAreListed(t *testing.T) {
	const assigned, unassigned = 0, 1
	split := func(partition int) []byte { return flinktest.Java("orders", partition, int64(-2), int64(-1<<63)) }
	for version, state := range map[int][]byte{
		2: flinktest.Java(2, "orders", 0, assigned, "orders", 1, unassigned, true),
		3: flinktest.Java(2, 0, split(0), assigned, split(1), unassigned, true),
	} {
		offsets := unassignedSplits(flinktest.Java(1, version, state))
		require.Len(t, offsets, 1)
		assert.Equal(t, "orders-1", offsets[0].String())
	}
}

func TestJavaStringsKeepCharactersOutsideTheBasicPlane(t *testing.T) {
	c := cursor{rest: flinktest.Java("é\xED\xA0\xBD\xED\xBA\x80\xC0\x80")}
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
	_, err := parseMetadata(flinktest.Java(flinktest.Raw(metadataMagic), 7))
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
	f.Add(flinktest.Metadata(flinktest.Committer(1, 2, 1, flinktest.Java(int16(0), int64(9), "orders-0-7"))))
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
		splits = append(splits, flinktest.Java(0, flinktest.Java(fmt.Sprint("orders.eu-west-1.v", i%20), i, int64(i), int64(-1<<63))))
	}
	for name, operator := range map[string][]byte{
		"splits":      flinktest.Operator(readerState, 0, splits...),
		"other state": flinktest.Operator("buffer", 0, splits...),
	} {
		file := filepath.Join(b.TempDir(), "_metadata")
		count := size / len(operator)
		require.NoError(b, os.WriteFile(file, flinktest.Java(flinktest.Raw(metadataMagic), 3, int64(7), 0, count, flinktest.Raw(bytes.Repeat(operator, count))), 0o600))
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
