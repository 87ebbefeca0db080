package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"example.com/fkinspect/inspect"
)

// A chart shows its worst rows, and folds the others into pages. A browser
// lays out none of a closed page, and its search still finds what is in one.
const worstShown, rowsPerPage = 15, 500

// A chart is a table with a bar in each row.
type chart struct {
	Title, Axis string
	Note        string
	Head        []string
	Rows        []chartRow
	// Ends labels the start, the middle and the end of a timeline, in place of Axis.
	Ends []string
}

type chartRow struct {
	Cells []string
	// Tone is a severity, or "" for a healthy row.
	Tone inspect.Severity
	// Percent is the length of the bar. Before [chart.scaled], it is in the axis's own unit.
	Percent float64
	// Ahead is the share of a timeline's future that the bar covers, in percent.
	Ahead float64
	// Unknown leaves out the bar, which at no length would look healthy.
	Unknown bool
}

// Size words the number of rows.
func (c chart) Size() string { return humanize.Comma(int64(len(c.Rows))) }

// Worst returns the chart with only the rows that are shown at once.
func (c chart) Worst() chart {
	c.Rows = c.Rows[:min(len(c.Rows), worstShown)]
	return c
}

// Pages returns the other rows.
func (c chart) Pages() (pages []chart) {
	from := len(c.Worst().Rows)
	for rows := range slices.Chunk(c.Rows[from:], rowsPerPage) {
		title := fmt.Sprintf("Rows %s to %s", humanize.Comma(int64(from+1)), humanize.Comma(int64(from+len(rows))))
		pages, from = append(pages, chart{Title: title, Axis: c.Axis, Ends: c.Ends, Head: c.Head, Rows: rows}), from+len(rows)
	}
	return pages
}

// scaled fits the bars to an axis of at least this length, and puts the worst rows first.
func (c chart) scaled(axis float64) chart {
	for _, row := range c.Rows {
		axis = max(axis, row.Percent)
	}
	for i := range c.Rows {
		c.Rows[i].Percent *= 100 / axis
	}
	slices.SortStableFunc(c.Rows, func(a, b chartRow) int {
		return cmp.Or(cmp.Compare(oneIf(b.Tone.AtLeast(a.Tone)), oneIf(a.Tone.AtLeast(b.Tone))),
			cmp.Compare(b.Percent, a.Percent), cmp.Compare(oneIf(b.Unknown), oneIf(a.Unknown)))
	})
	return c
}
