// Package render writes a report in each output format. It decides nothing:
// every verdict in a [Document] was reached before it got here.
package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"time"
	"unicode"
	"unicode/utf8"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/chain"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/job"
	"example.com/fkinspect/inspect/mirror"
	"example.com/fkinspect/inspect/partitions"
	"example.com/fkinspect/inspect/plan"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/inspect/watermark"
	"example.com/fkinspect/kb"
)

// schemaVersion changes only when a JSON field changes its meaning or goes away.
const schemaVersion = 1

// A Document is a report and the rows that its command adds. A nil list is one
// that the command does not have; an empty list is written as such.
type Document struct {
	inspect.Report
	Chains []chain.Chain `json:"chains,omitzero"`

	// These say what made the report, of what and when, for the formats that have a title.
	Command string    `json:"-"`
	Cluster string    `json:"-"`
	At      time.Time `json:"-"`

	Transactions []txn.Row       `json:"transactions,omitzero"`
	Prefixes     []txn.PrefixRow `json:"prefixes,omitzero"`
	Jobs         []job.Row       `json:"jobs,omitzero"`
	Articles     []Article       `json:"articles,omitzero"`

	Corrections []kb.Correction  `json:"corrections,omitzero"`
	Matches     []Match          `json:"matches,omitzero"`
	Partitions  []partitions.Row `json:"partitions,omitzero"`

	Watermark   *watermark.Prediction `json:"watermark,omitempty"`
	EventTime   []watermark.Row       `json:"event_time,omitzero"`
	Sample      *watermark.Summary    `json:"sample,omitempty"`
	Recommended *watermark.Settings   `json:"recommended,omitempty"`

	Checkpoint *checkpoint.Checkpoint `json:"checkpoint,omitempty"`
	Plan       *plan.Plan             `json:"plan,omitempty"`
	Actions    []plan.Action          `json:"actions,omitzero"`

	Mirror       []mirror.Row         `json:"mirror,omitzero"`
	StartOffsets []mirror.StartOffset `json:"start_offsets,omitzero"`
	Failover     *mirror.Failover     `json:"failover,omitempty"`

	// Conclusion is the command's answer in one line, where it has one.
	Conclusion string `json:"conclusion,omitempty"`
}

// Formats lists the output formats. The first is the default.
func Formats() []string { return []string{"table", "json", "junit", "html", "prometheus"} }

// Write writes the document in one of the [Formats].
func Write(w io.Writer, format string, doc *Document) error {
	switch format {
	case "table":
		return writeTable(w, doc)
	case "json":
		return writeJSON(w, doc)
	case "junit":
		return writeJUnit(w, doc)
	case "html":
		return writeHTML(w, doc)
	case "prometheus":
		return writePrometheus(w, doc)
	default:
		return fmt.Errorf("unknown output format %q", format)
	}
}

func writeJSON(w io.Writer, doc *Document) error {
	out, err := json.MarshalIndent(struct {
		Schema int `json:"schema"`
		*Document
	}{schemaVersion, doc}, "", "  ")
	if err == nil {
		_, err = w.Write(append(escapeInvisible(out), '\n'))
	}
	return err
}

// escapeInvisible escapes the controls that JSON allows in a string and a
// terminal obeys: DEL, the C1 set, and marks of direction.
func escapeInvisible(encoded []byte) []byte {
	var out []byte
	for {
		at := bytes.IndexFunc(encoded, func(r rune) bool { return r >= 0x7f && unicode.In(r, unicode.Cc, unicode.Bidi_Control) })
		if at < 0 {
			return append(out, encoded...)
		}
		r, size := utf8.DecodeRune(encoded[at:])
		out, encoded = fmt.Appendf(append(out, encoded[:at]...), `\u%04x`, r), encoded[at+size:]
	}
}
