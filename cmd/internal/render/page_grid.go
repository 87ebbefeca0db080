package render

import (
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/jedib0t/go-pretty/v6/table"
)

// grid writes a table whose first column holds names. A name that would push
// the table past the page width gets a line of its own above its row.
func (p *page) grid(header []string, rows [][]string) {
	rows = append([][]string{header}, rows...)
	style := table.StyleDefault
	style.Options = table.OptionsNoBordersAndSeparators
	style.Box.PaddingLeft, style.Box.PaddingRight = "  ", ""
	writer := table.NewWriter()
	writer.SetStyle(style)

	room := pageWidth - 2
	for column := 1; column < len(header); column++ {
		width := 0
		for _, row := range rows {
			width = max(width, widthOf(plain(row[column])))
		}
		room -= width + 2
	}
	longNames := map[int]string{}
	for i, row := range rows {
		cells := make(table.Row, len(row))
		for column, cell := range row {
			cells[column] = plain(cell)
		}
		if i > 0 && widthOf(plain(row[0])) > room {
			longNames[i], cells[0] = row[0], ""
		}
		writer.AppendRow(cells)
	}
	for i, line := range strings.Split(writer.Render(), "\n") {
		if name, ok := longNames[i]; ok {
			p.paragraph(name)
		}
		p.WriteString(strings.TrimRight(line, " ") + "\n")
	}
}

// listing writes a table of the first items, if there are any, and counts the rest.
func listing[T any](p *page, header []string, items []T, shown int, cells func(T) []string) {
	var rows [][]string
	for _, item := range items[:min(len(items), shown)] {
		rows = append(rows, cells(item))
	}
	if len(rows) > 0 {
		p.grid(header, rows)
	}
	if rest := len(items) - len(rows); rest > 0 {
		p.paragraph("and " + humanize.Comma(int64(rest)) + " more, which -o json lists")
	}
}

// runsOf cuts rows into the runs of neighbours that have one key.
func runsOf[T any, K comparable](rows []T, key func(T) K) (runs [][]T) {
	for len(rows) > 0 {
		n := 1
		for n < len(rows) && key(rows[n]) == key(rows[0]) {
			n++
		}
		runs, rows = append(runs, rows[:n]), rows[n:]
	}
	return runs
}
