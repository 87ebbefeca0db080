package e2e

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/mirror"
	"example.com/fkinspect/kafkax/kafkatest"
)

// A mirrored is one partition on both clusters. Each record has a sequence number
// in a header, which fkinspect does not look at, or else a value of its own.
type mirrored struct {
	inspect.Partition
	t                *testing.T
	primary, standby *kafkatest.Cluster
	target           string
	// readCommitted says how its mirror reads.
	readCommitted bool

	// age is how far in the past records are stamped.
	age      time.Duration
	sequence int
	// uncommitted holds the producers whose one transaction is aborted or open.
	uncommitted map[int64]bool
}

func identity(record *kgo.Record) string {
	if len(record.Headers) > 0 {
		return string(record.Headers[0].Value)
	}
	return string(record.Value)
}

// send writes n records outside any transaction, each as shape leaves it.
func (m *mirrored) send(n int, shape func(int, *kgo.Record)) {
	records := make([]*kgo.Record, n)
	for i := range records {
		m.sequence++
		number := []byte(strconv.Itoa(m.sequence))
		records[i] = &kgo.Record{
			Value: fmt.Appendf(nil, "%d-%060d", m.Number, m.sequence), Timestamp: time.Now().Add(-m.age), Headers: []kgo.RecordHeader{{Key: "n", Value: number}},
		}
		shape(i, records[i])
	}
	m.primary.Send(m.t, m.Topic, m.Number, records...)
}

func (m *mirrored) plain(n int) { m.send(n, func(int, *kgo.Record) {}) }

// identical writes records that only their sequence numbers tell apart.
func (m *mirrored) identical(n int) {
	at := time.Now().Add(-m.age).Truncate(30 * time.Minute)
	m.send(n, func(_ int, r *kgo.Record) { r.Value, r.Timestamp = []byte("same"), at })
}

func (m *mirrored) unordered(n int) {
	m.send(n, func(i int, r *kgo.Record) { r.Timestamp = r.Timestamp.Add(-time.Duration(i*7919%600) * time.Second) })
}

func (m *mirrored) open(n int) *kafkatest.Writer {
	w := m.primary.Writer(m.t, kafkatest.Name("writer"))
	w.Stamp = time.Now().Add(-m.age)
	m.uncommitted[w.ProducerID] = true
	return w.Write(m.Topic, m.Number, n)
}

func (m *mirrored) commit(n int) { delete(m.uncommitted, m.open(n).Commit().ProducerID) }

func (m *mirrored) abort(n int) { m.open(n).Abort() }

func (m *mirrored) committed() []*kgo.Record {
	return slices.DeleteFunc(m.primary.Records(m.t, m.Topic, m.Number, kgo.ReadUncommitted()),
		func(r *kgo.Record) bool { return m.uncommitted[r.ProducerID] })
}

func (m *mirrored) copied() []*kgo.Record {
	return m.standby.Records(m.t, m.target, m.Number, kgo.ReadCommitted())
}

// offsetsOnStandby returns where each record's copies are.
func (m *mirrored) offsetsOnStandby() map[string][]int64 {
	offsets := map[string][]int64{}
	for _, record := range m.copied() {
		offsets[identity(record)] = append(offsets[identity(record)], record.Offset)
	}
	return offsets
}

// missing counts the committed records that the standby lacks.
func (m *mirrored) missing() int64 {
	copied := m.offsetsOnStandby()
	return int64(len(slices.DeleteFunc(m.committed(), func(r *kgo.Record) bool { return copied[identity(r)] != nil })))
}

// awaitCopy waits until the standby ends with the last record that the mirror can read.
func (m *mirrored) awaitCopy() {
	m.t.Helper()
	level := kgo.ReadUncommitted()
	if m.readCommitted {
		level = kgo.ReadCommitted()
	}
	source := m.primary.Records(m.t, m.Topic, m.Number, level)
	kafkatest.Await(m.t, "the copy of "+m.String(), func() error {
		copied := m.copied()
		if len(source) > 0 && (len(copied) == 0 || identity(copied[len(copied)-1]) != identity(source[len(source)-1])) {
			return fmt.Errorf("it has %d records", len(copied))
		}
		return nil
	})
}

// awaitRecord waits until a topic of one partition has a record with all these words in its key and value.
func awaitRecord(t *testing.T, c *kafkatest.Cluster, topic string, words ...string) {
	t.Helper()
	kafkatest.Await(t, fmt.Sprint(words, " in ", topic), func() error {
		for _, record := range c.Records(t, topic, 0, kgo.ReadCommitted()) {
			if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(string(record.Key)+string(record.Value), word) }) {
				return nil
			}
		}
		return errors.New("it is not there")
	})
}

// assertStart checks a start offset against the sequence numbers, and returns how many records it replays.
func assertStart(t *testing.T, row mirror.StartOffset, committed []*kgo.Record, copies map[string][]int64) (replayed int) {
	t.Helper()
	require.NotNil(t, row.TargetOffset, "%+v", row)
	start, about := *row.TargetOffset, fmt.Sprintf("%s: %d became %d", row.Partition, *row.SourceOffset, *row.TargetOffset)
	var end int64
	for offsets := range maps.Values(copies) {
		end = max(end, slices.Max(offsets)+1)
	}
	for _, record := range committed {
		switch offsets := copies[identity(record)]; {
		case offsets == nil && record.Offset >= *row.SourceOffset:
			assert.LessOrEqual(t, start, end+1, "%s, past the marker after which offset %d will arrive", about, record.Offset)
		case offsets == nil:
		case record.Offset >= *row.SourceOffset:
			require.GreaterOrEqual(t, slices.Max(offsets), start, "%s, which skips offset %d", about, record.Offset)
		case offsets[0] >= start:
			replayed++
		}
	}
	if row.Exactness == inspect.Exact {
		assert.Zero(t, replayed, "%s, and is said to be exact", about)
	}
	return replayed
}

// failingByTopic returns the checks that fail the run, by topic.
func (r result) failingByTopic() map[string][]string {
	checks := map[string][]string{}
	for _, f := range r.Findings {
		if f.Severity != inspect.Info && !slices.Contains(checks[f.Subject.Topic], f.Check) {
			checks[f.Subject.Topic] = append(checks[f.Subject.Topic], f.Check)
		}
	}
	return checks
}

func (r result) mirrorRow(t *testing.T, p inspect.Partition) mirror.Row {
	t.Helper()
	i := slices.IndexFunc(r.Mirror, func(row mirror.Row) bool { return row.Partition == p })
	require.GreaterOrEqual(t, i, 0, "no row for %s", p)
	return r.Mirror[i]
}
