package render

import (
	"strconv"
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

// partialGrid writes the first rows of a table, and counts the rest.
func (p *page) partialGrid(header []string, rows, shown int, row func(int) []string) {
	var lines [][]string
	for i := range min(rows, shown) {
		lines = append(lines, row(i))
	}
	if rows > 0 {
		p.grid(header, lines)
	}
	if rows > shown {
		p.paragraph("and " + humanize.Comma(int64(rows-shown)) + " more, which -o json lists")
	}
}

// rowsShown bounds a table that has a row for each subtask or partition.
const rowsShown = 40

// listing writes a table of the first items, if there are any, and counts the rest.
func listing[T any](p *page, header []string, items []T, cells func(T) []string) {
	if len(items) == 0 {
		return
	}
	var rows [][]string
	for _, item := range items[:min(len(items), rowsShown)] {
		rows = append(rows, cells(item))
	}
	p.section()
	p.grid(header, rows)
	if rest := len(items) - len(rows); rest > 0 {
		p.paragraph("and " + strconv.Itoa(rest) + " more, which -o json lists")
	}
}
