package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/mirror"
)

// How many partitions the table shows with their lag, and with their place on the standby. JSON has them all.
const laggingShown, placesShown = 10, 50

func (p *page) mirror(doc *Document) {
	if doc.Failover == nil {
		return
	}
	if len(doc.Mirror) > 0 {
		topics := slices.CompactFunc(slices.Clone(doc.Mirror), func(a, b mirror.Row) bool { return a.Topic == b.Topic })
		p.heading(fmt.Sprintf("MIRROR  %s of %s, such as %s -> %s",
			inspect.Count(len(doc.Mirror), "partition"), inspect.Count(len(topics), "topic"), topics[0].Topic, topics[0].TargetTopic))
		if doc.Failover.PrimaryDown {
			p.reached(doc.Mirror)
		} else {
			p.lagging(doc.Mirror)
		}
		if doc.Conclusion != doc.Failover.Verdict {
			p.paragraph(doc.Failover.Verdict)
		}
	}
	p.startOffsets(doc.StartOffsets, doc.Failover.Restarts)
	if len(doc.Failover.Steps) > 0 {
		p.heading("STEPS", text.FgGreen)
	}
	for i, step := range doc.Failover.Steps {
		p.prose(fmt.Sprintf("  %d. ", i+1), plain(step))
	}
}

// lagging writes the partitions whose records have waited longest, and one line for those that are fully copied.
func (p *page) lagging(rows []mirror.Row) {
	behind := slices.DeleteFunc(slices.Clone(rows), func(row mirror.Row) bool { return valueOr(row.Lag, 1) == 0 })
	slices.SortStableFunc(behind, func(a, b mirror.Row) int {
		return cmp.Compare(valueOr(b.LagSeconds, math.Inf(1)), valueOr(a.LagSeconds, math.Inf(1)))
	})
	listing(p, []string{"PARTITION", "NOT COPIED", "OLDEST", "COPIED TO OFFSET"}, behind, laggingShown, func(row mirror.Row) []string {
		records := lag{records: valueOr(row.Lag, 0), bound: row.Exactness == inspect.AtMost, unknown: row.Lag == nil}
		return []string{row.String(), records.String(), wordOr(row.LagSeconds, spanOf, "unknown"), offsetOr(row.CopiedOffset, "-")}
	})
	if copied := len(rows) - len(behind); copied > 0 {
		p.paragraph("Nothing waits on " + inspect.Count(copied, "partition") + ".")
	}
}

// reached writes how far each partition got, as the standby alone shows it.
func (p *page) reached(rows []mirror.Row) {
	listing(p, []string{"PARTITION", "COPIED AT LEAST TO", "STANDBY END", "LAST RECORD"}, rows, placesShown, func(row mirror.Row) []string {
		last := "none"
		if !row.LastTimestamp.IsZero() {
			last = inspect.Moment(row.LastTimestamp)
		} else if row.TargetEnd == nil {
			last = "unknown"
		}
		return []string{row.String(), offsetOr(row.CopiedOffset, "unknown"), offsetOr(row.TargetEnd, "unknown"), last}
	})
}

var startWords = map[inspect.Exactness]string{inspect.Exact: "exact", inspect.AtMost: "may replay"}

func (p *page) startOffsets(rows []mirror.StartOffset, restarts []mirror.Restart) {
	for _, own := range runsOf(rows, func(row mirror.StartOffset) mirror.Reader { return row.Reader }) {
		reader := own[0].Reader
		if reader.Group != "" {
			p.heading("START OFFSETS  group "+reader.Group, text.FgGreen)
		} else {
			p.heading("START OFFSETS  source "+strings.TrimPrefix(reader.Operator, "Source: "), text.FgGreen)
		}
		listing(p, []string{"PARTITION", "PRIMARY", "STANDBY", ""}, own, placesShown, func(row mirror.StartOffset) []string {
			return []string{row.String(), offsetOr(row.SourceOffset, "none"), offsetOr(row.TargetOffset, "unknown"), startWords[row.Exactness]}
		})
		if i := slices.IndexFunc(restarts, func(r mirror.Restart) bool { return r.Reader == reader }); i >= 0 {
			p.snippet("DataStream:", restarts[i].Java)
			for _, options := range restarts[i].SQL {
				p.snippet("SQL:", options)
			}
		} else {
			p.paragraph("No code is given while an offset is unknown.")
		}
	}
}
