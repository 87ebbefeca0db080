package mirror

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/fkinspect/inspect"
)

// A Restart holds one reader's start offsets as code for its Flink source.
type Restart struct {
	Reader
	Java string `json:"java"`
	// SQL holds the options of a table for each topic: specific offsets allow only one.
	SQL []string `json:"sql"`
}

// restarts leaves out a reader for which any offset is unknown: Flink would start that partition elsewhere.
func (s *Snapshot) restarts() []Restart {
	var readers []Reader
	offsets := map[Reader][]StartOffset{}
	for _, row := range s.StartOffsets() {
		if offsets[row.Reader] == nil {
			readers = append(readers, row.Reader)
		}
		offsets[row.Reader] = append(offsets[row.Reader], row)
	}
	var restarts []Restart
	for _, reader := range readers {
		if !slices.ContainsFunc(offsets[reader], func(row StartOffset) bool { return row.TargetOffset == nil }) {
			restarts = append(restarts, restartOf(reader, offsets[reader]))
		}
	}
	return restarts
}

func restartOf(reader Reader, rows []StartOffset) Restart {
	var topics, quoted, entries []string
	specific := map[string][]string{}
	for _, row := range rows {
		if specific[row.TargetTopic] == nil {
			topics, quoted = append(topics, row.TargetTopic), append(quoted, strconv.Quote(row.TargetTopic))
		}
		specific[row.TargetTopic] = append(specific[row.TargetTopic], fmt.Sprintf("partition:%d,offset:%d", row.Number, *row.TargetOffset))
		entries = append(entries, fmt.Sprintf("    Map.entry(new TopicPartition(%q, %d), %dL)", row.TargetTopic, row.Number, *row.TargetOffset))
	}

	r := Restart{Reader: reader}
	r.Java = fmt.Sprintf(".setTopics(%s)\n.setStartingOffsets(OffsetsInitializer.offsets(Map.ofEntries(\n%s)))",
		strings.Join(quoted, ", "), strings.Join(entries, ",\n"))
	for _, topic := range topics {
		r.SQL = append(r.SQL, fmt.Sprintf("'topic' = '%s',\n'scan.startup.mode' = 'specific-offsets',\n'scan.startup.specific-offsets' = '%s'",
			topic, strings.Join(specific[topic], ";")))
	}
	return r
}

// steps says how to move a job. Flink ignores starting offsets while a source has state.
func (s *Snapshot) steps(restarts []Restart) []string {
	if len(restarts) == 0 {
		return nil
	}
	sink := "If the job has an exactly-once KafkaSink, give it"
	restore := "Restore the checkpoint or savepoint that these offsets were committed for"
	if s.Checkpoint != nil {
		restore = "Restore " + strings.TrimSuffix(strings.Replace(s.Checkpoint.Path, "/_metadata", "", 1), "/")
		if s.Checkpoint.Path == "-" {
			restore = fmt.Sprint("Restore checkpoint ", s.Checkpoint.ID)
		}
		if len(s.Checkpoint.Prefixes) > 0 {
			sink = "Give the exactly-once KafkaSink"
		}
	}
	steps := []string{
		"Make sure that the job no longer runs against the primary, and point its source and sink at the standby.",
		"Give the source these topics and offsets, and a new uid. Under the old one, Flink restores the primary's offsets and ignores these.",
		sink + " a new uid too. Its saved transactions are unknown on the standby, and the restore would fail on them.",
		restore + " with --allowNonRestoredState. Keep every other uid, or that operator loses its state.",
	}
	if slices.ContainsFunc(s.StartOffsets(), func(row StartOffset) bool { return row.Exactness != inspect.Exact }) {
		steps = append(steps, "Where an offset may replay, expect some records twice, in the job's state too.")
	}
	return steps
}
