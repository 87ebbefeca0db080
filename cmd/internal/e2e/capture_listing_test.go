package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/kafkax"
	"example.com/fkinspect/kafkax/kafkatest"
)

var captureListings = flag.Bool("capture-listings", false, "rewrite testdata/listings from the real Flink jobs")

// capture records five seconds of a prefix for the table tests of inspect/txn,
// whose listing_test.go describes the format. Each sample holds what changed.
func (s stack) capture(t *testing.T, name, prefix string) {
	t.Helper()
	if !*captureListings {
		return
	}
	cluster, err := kafkax.Connect(t.Context(), kafkax.Config{Seeds: strings.Split(s.Addr, ","), Patience: time.Minute})
	require.NoError(t, err)
	defer cluster.Close()

	var out strings.Builder
	fmt.Fprintf(&out, "# Flink %s on Kafka %s\n", s.flink, s.Version)
	written, topics := map[string]string{}, map[string]int{}
	for start, ticks := time.Now(), time.Tick(400*time.Millisecond); time.Since(start) < 5*time.Second; <-ticks {
		snapshot, gaps, err := cluster.Transactions(t.Context(), txn.Query{Prefixes: []string{prefix}}, nil)
		require.NoError(t, err)
		require.Empty(t, gaps)
		sample := snapshot.Samples[0]
		fmt.Fprintf(&out, "at %s\n", sample.At.Sub(start).Round(time.Millisecond))
		for _, id := range slices.SortedFunc(maps.Keys(sample.IDs), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }) {
			entry := sample.IDs[id]
			if line := listingLine(entry, sample, start, topics); entry.State != txn.Absent && line != written[id] {
				written[id] = line
				fmt.Fprintln(&out, "p"+strings.TrimPrefix(id, prefix), line)
			}
		}
	}
	path := kafkatest.Testdata("listings", fmt.Sprintf("%s.flink-%s.txt", name, s.flink))
	require.NoError(t, os.WriteFile(path, []byte(out.String()), 0o600))
}

func listingLine(entry txn.Entry, sample txn.Sample, zero time.Time, topics map[string]int) string {
	line := fmt.Sprintf("%s epoch=%d", entry.State, entry.Epoch)
	if !entry.Start.IsZero() {
		line += fmt.Sprint(" start=", entry.Start.Sub(zero.Truncate(time.Millisecond)))
	}
	if len(entry.Partitions) == 0 {
		return line
	}
	topic, sequence := entry.Partitions[0].Topic, int32(0)
	if topics[topic] == 0 {
		topics[topic] = len(topics) + 1
	}
	for _, p := range entry.Partitions {
		sequence += sample.Writes[txn.Writer{ProducerID: entry.ProducerID, Partition: p}].LastSequence
	}
	return line + fmt.Sprintf(" topic=t%d sequence=%d", topics[topic], sequence)
}
