package render

import (
	"cmp"
	"slices"

	"github.com/dustin/go-humanize"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/partitions"
)

// How many groups the table shows, and how many partitions of each. JSON has them all.
const groupsShown, partitionsShown = 20, 10

// partitions writes, for each group, the partitions with the oldest unread
// records, and one line for those on which it has nothing to read.
func (p *page) partitions(rows []partitions.Row) {
	groups := runsOf(rows, func(row partitions.Row) string { return row.Group })
	slices.SortStableFunc(groups, func(a, b []partitions.Row) int { return cmp.Compare(lagOf(b).records, lagOf(a).records) })
	for _, group := range groups[:min(len(groups), groupsShown)] {
		p.group(group)
	}
	if rest := len(groups) - groupsShown; rest > 0 {
		p.section()
		p.paragraph("and " + inspect.Count(rest, "more group") + ", which -o json lists")
	}
}

func (p *page) group(rows []partitions.Row) {
	p.heading("GROUP  " + rows[0].Group + "  lag " + lagOf(rows).String() + " on " + inspect.Count(len(rows), "partition"))
	var open []partitions.Row
	for _, row := range rows {
		if row.Lag == nil || *row.Lag > 0 || *row.Withheld > 0 {
			open = append(open, row)
		}
	}
	slices.SortStableFunc(open, func(a, b partitions.Row) int {
		return cmp.Or(cmp.Compare(valueOr(b.LagSeconds, 1e18), valueOr(a.LagSeconds, 1e18)), cmp.Compare(valueOr(b.Withheld, 0), valueOr(a.Withheld, 0)))
	})

	listing(p, []string{"PARTITION", "COMMITTED", "LAG", "OLDEST", "WITHHELD"}, open, partitionsShown, func(row partitions.Row) []string {
		return []string{
			row.String(), offsetOr(row.Committed, "none"), lagOf([]partitions.Row{row}).String(),
			wordOr(row.LagSeconds, spanOf, "unknown"), wordOr(row.Withheld, humanize.Comma, "unknown"),
		}
	})
	if caughtUp := len(rows) - len(open); caughtUp > 0 {
		p.paragraph("Nothing to read on " + inspect.Count(caughtUp, "partition") + ".")
	}
}

// A lag is a sum of partitions' lags.
type lag struct {
	records        int64
	bound, unknown bool
}

func lagOf(rows []partitions.Row) lag {
	var sum lag
	for _, row := range rows {
		sum.records += valueOr(row.Lag, 0)
		sum.bound = sum.bound || row.Exactness == inspect.AtMost
		sum.unknown = sum.unknown || row.Exactness == inspect.Unknown
	}
	return sum
}

func (l lag) String() string {
	switch {
	case l.unknown:
		return "unknown"
	case l.bound:
		return "up to " + humanize.Comma(l.records)
	default:
		return humanize.Comma(l.records)
	}
}
