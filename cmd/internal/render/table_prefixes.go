package render

import (
	"cmp"
	"fmt"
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
			orUnknown(row.Live, func(live bool) string { return map[bool]string{true: "yes", false: "no"}[live] }),
			cmp.Or(string(row.Naming), "?"),
			orUnknown(row.Parallelism, func(n int32) string { return fmt.Sprint(n) }),
			orUnknown(row.Interval, spanOf),
			humanize.Comma(int64(row.IDs)),
			orUnknown(row.IDsPerHour, humanize.Comma),
			orUnknown(row.ProjectedIDs, humanize.Comma),
		})
	}
	p.heading("PREFIXES")
	p.grid([]string{"PREFIX", "LIVE", "NAMING", "PAR.", "INTERVAL", "IDS", "IDS/H", "AT EXPIRY"}, lines)
}
