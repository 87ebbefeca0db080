package render

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/partitions"
)

// How many groups the table shows, and how many partitions of each. JSON has them all.
const groupsShown, partitionsShown = 20, 10

// partitions writes, for each group, the partitions with the oldest unread
// records, and one line for those on which it has nothing to read.
func (p *page) partitions(rows []partitions.Row) {
	var groups [][]partitions.Row
	for len(rows) > 0 {
		n := 1
		for n < len(rows) && rows[n].Group == rows[0].Group {
			n++
		}
		groups, rows = append(groups, rows[:n]), rows[n:]
	}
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

	var lines [][]string
	for _, row := range open[:min(len(open), partitionsShown)] {
		committed, withheld, oldest := "none", "unknown", "unknown"
		if row.Committed != nil {
			committed = strconv.FormatInt(*row.Committed, 10)
		}
		if row.Withheld != nil {
			withheld = humanize.Comma(*row.Withheld)
		}
		if row.LagSeconds != nil {
			oldest = spanOf(*row.LagSeconds)
		}
		lines = append(lines, []string{row.String(), committed, lagOf([]partitions.Row{row}).String(), oldest, withheld})
	}
	if len(lines) > 0 {
		p.grid([]string{"PARTITION", "COMMITTED", "LAG", "OLDEST", "WITHHELD"}, lines)
	}
	if rest := len(open) - len(lines); rest > 0 {
		p.paragraph("and " + humanize.Comma(int64(rest)) + " more, which -o json lists")
	}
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
