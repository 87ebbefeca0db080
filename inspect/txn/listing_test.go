package txn

import (
	"maps"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect"
)

var epoch = time.Date(2027, 1, 2, 14, 0, 0, 0, time.UTC)

// parseListing reads samples from text. "at 2s" begins a sample, which is the
// one before it with these changes:
//
//	p-0-7 Ongoing epoch=0 start=-1.5s timeout=15m topic=t1 sequence=4
//
// Times count from any one moment. A transaction with a topic is on its partition 0.
func parseListing(t *testing.T, text string) []Sample {
	t.Helper()
	samples := []Sample{{At: epoch, IDs: map[string]Entry{}, Writes: map[Writer]Write{}}}
	producers := map[string]int64{}
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		sample := &samples[len(samples)-1]
		switch {
		case len(words) == 0 || words[0] == "#":
		case words[0] == "at" && len(sample.IDs) == 0:
			sample.At = epoch.Add(duration(t, words[1]))
		case words[0] == "at":
			samples = append(samples, Sample{At: epoch.Add(duration(t, words[1])), IDs: maps.Clone(sample.IDs), Writes: maps.Clone(sample.Writes)})
		default:
			if producers[words[0]] == 0 {
				producers[words[0]] = int64(len(producers) + 1)
			}
			sample.set(t, producers[words[0]], words)
		}
	}
	// The collector asks for the next ids before they exist.
	for _, sample := range samples {
		for id := range samples[len(samples)-1].IDs {
			if _, exists := sample.IDs[id]; !exists {
				sample.IDs[id] = Entry{ID: id}
			}
		}
	}
	return samples
}

func (s Sample) set(t *testing.T, producerID int64, words []string) {
	t.Helper()
	entry := Entry{ID: words[0], State: State(words[1]), ProducerID: producerID, Timeout: 15 * time.Minute}
	maps.DeleteFunc(s.Writes, func(w Writer, _ Write) bool { return w.ProducerID == producerID })
	for _, word := range words[2:] {
		name, value, _ := strings.Cut(word, "=")
		number, _ := strconv.Atoi(value)
		switch name {
		case "epoch":
			entry.Epoch = int16(number)
		case "start":
			entry.Start = epoch.Add(duration(t, value))
		case "timeout":
			entry.Timeout = duration(t, value)
		case "topic":
			entry.Partitions = []inspect.Partition{{Topic: value}}
		case "sequence":
			w := Writer{ProducerID: producerID, Partition: entry.Partitions[0]}
			s.Writes[w] = Write{Writer: w, StartOffset: entry.Start.UnixMilli(), LastSequence: int32(number)}
		default:
			t.Fatalf("unknown field in %q", words)
		}
	}
	s.IDs[entry.ID] = entry
}

func duration(t *testing.T, text string) time.Duration {
	t.Helper()
	d, err := time.ParseDuration(text)
	require.NoError(t, err)
	return d
}

// snapshotOf returns what the collector would for these samples.
func snapshotOf(q Query, samples []Sample) *Snapshot {
	s := &Snapshot{Query: q, Samples: samples}
	if len(q.Prefixes) > 0 || q.AllPrefixes {
		s.Census = &Census{Prefixes: map[string]*Listing{}}
		for id, entry := range samples[0].IDs {
			if entry.State != Absent {
				s.Census.Add(q, id, entry.State)
			}
		}
	}
	return s
}

// findings returns the distinct findings of a snapshot, as "check severity confidence".
func findings(s *Snapshot) []string {
	var all []string
	for _, f := range Checks.Run(Assess(s)) {
		if short := f.Check + " " + string(f.Severity) + " " + string(f.Confidence); len(all) == 0 || all[len(all)-1] != short {
			all = append(all, short)
		}
	}
	return all
}

func gate(deploy Deploy) Query {
	return Query{Prefixes: []string{"p"}, Deploy: &deploy, Observe: 5 * time.Second}
}
