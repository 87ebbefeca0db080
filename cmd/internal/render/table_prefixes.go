package render

import (
	"cmp"
	"slices"

	"github.com/dustin/go-humanize"

	"example.com/fkinspect/inspect/txn"
)

func (p *page) prefixes(rows []txn.PrefixRow) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row txn.PrefixRow) bool { return row.IDs == 0 })
	if len(rows) == 0 {
		return
	}
	var lines [][]string
	for _, row := range rows {
		lines = append(lines, []string{
			row.Prefix,
			orDash(row.Live, yesOrNo),
			cmp.Or(string(row.Naming), "?"),
			orDash(row.Parallelism, number),
			orDash(row.Interval, spanOf),
			humanize.Comma(int64(row.IDs)),
			orDash(row.IDsPerHour, humanize.Comma),
			orDash(row.ProjectedIDs, humanize.Comma),
		})
	}
	p.heading("PREFIXES")
	p.grid([]string{"PREFIX", "LIVE", "NAMING", "PAR.", "INTERVAL", "IDS", "IDS/H", "AT EXPIRY"}, lines)
}
