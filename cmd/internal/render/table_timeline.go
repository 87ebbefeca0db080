package render

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/text"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/watermark"
)

const (
	barWidth  = 30
	barsShown = 12
	// minAxis keeps partitions that are a moment apart from looking far apart.
	minAxis = time.Minute
)

// bar draws a share of [barWidth].
func bar(share float64) string {
	filled := int(math.Round(barWidth * min(max(share, 0), 1)))
	return strings.Repeat("█", filled) + strings.Repeat("░", barWidth-filled)
}

// timeline draws a bar for each partition on one time axis, the worst first.
// The healthy ones share the bar of their slowest, but for the one that holds the watermark.
func (p *page) timeline(rows []watermark.Row, holder *inspect.Partition) {
	var shown, healthy []watermark.Row
	axis := minAxis.Seconds()
	for _, row := range rows {
		stretch := 1.1 // the slowest still gets a stub
		if row.State == watermark.Healthy {
			stretch = 5 // and a healthy one a bar that is nearly full
		}
		axis = max(axis, valueOr(row.Behind, 0)*stretch)
		if row.State == watermark.Healthy && (holder == nil || row.Partition != *holder) {
			healthy = append(healthy, row)
		} else {
			shown = append(shown, row)
		}
	}
	worstFirst := func(a, b watermark.Row) int { return cmp.Compare(badness(b), badness(a)) }
	slices.SortStableFunc(shown, worstFirst)

	var lines [][]string
	for _, row := range shown[:min(len(shown), barsShown)] {
		lines = append(lines, timelineRow(row.String(), row, axis))
	}
	if rest := shown[len(lines):]; len(rest) > 0 {
		lines = append(lines, timelineRow(inspect.Count(len(rest), "other"), rest[0], axis))
	}
	if len(healthy) == 1 {
		lines = append(lines, timelineRow(healthy[0].String(), healthy[0], axis))
	} else if len(healthy) > 1 {
		lines = append(lines, timelineRow(inspect.Count(len(healthy), "other"), slices.MinFunc(healthy, worstFirst), axis))
	}
	const axisEnd = "newest"
	scale := text.Pad("-"+spanOf(axis), barWidth-len(axisEnd), ' ') + axisEnd
	p.grid([]string{"PARTITION", scale, "BEHIND", "STATE"}, lines)
}

func badness(row watermark.Row) float64 {
	if row.State == watermark.Future {
		return math.Inf(1)
	}
	return valueOr(row.Behind, math.MaxFloat64)
}

func timelineRow(name string, row watermark.Row, axis float64) []string {
	switch {
	case row.State == watermark.Future:
		return []string{name, strings.Repeat("█", barWidth-3) + ">>>", "-", string(row.State)}
	case row.Behind == nil:
		return []string{name, bar(0), "-", string(row.State)}
	default:
		return []string{name, bar(1 - *row.Behind/axis), spanOf(*row.Behind), string(row.State)}
	}
}
