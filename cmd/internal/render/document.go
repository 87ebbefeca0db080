// Package render writes a report in each output format. It decides nothing:
// every verdict in a [Document] was reached before it got here.
package render

import (
	"encoding/json"
	"fmt"
	"io"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/job"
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

	// Conclusion is the command's answer in one line, where it has one.
	Conclusion string `json:"conclusion,omitempty"`
}

// Formats lists the output formats. The first is the default.
func Formats() []string { return []string{"table", "json"} }

// Write writes the document in one of the [Formats].
func Write(w io.Writer, format string, doc *Document) error {
	switch format {
	case "table":
		return writeTable(w, doc)
	case "json":
		return writeJSON(w, doc)
	default:
		return fmt.Errorf("unknown output format %q", format)
	}
}

func writeJSON(w io.Writer, doc *Document) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Schema int `json:"schema"`
		*Document
	}{schemaVersion, doc})
}
