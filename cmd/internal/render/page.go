package render

import (
	"io"
	"strings"
	"unicode/utf8"

	"github.com/jedib0t/go-pretty/v6/text"
	"mvdan.cc/sh/v3/syntax"
)

const (
	pageWidth  = 80
	labelWidth = 11 // a field's indented label, and the space after it
)

// A page lays out text in 80 columns. It breaks lines only between words, so an
// id stays whole and can be copied. All text passes through [plain].
type page struct {
	strings.Builder
	colour bool
}

func newPage(w io.Writer) *page { return &page{colour: decorated(w)} }

// section separates what follows from what came before.
func (p *page) section() {
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
}

// heading starts a section with a line in these colours.
func (p *page) heading(s string, colours ...text.Color) {
	p.section()
	for _, line := range wrap(strings.Split(plain(s), " "), pageWidth) {
		if p.colour {
			line = text.Colors(append(colours, text.Bold)).Sprint(line)
		}
		p.WriteString(line + "\n")
	}
}

// paragraph writes indented prose.
func (p *page) paragraph(s string) {
	p.hang("  ", wrap(strings.Split(plain(s), " "), pageWidth-2), "")
}

// field writes prose beside a label, unless the prose is empty.
func (p *page) field(label, s string) {
	if s != "" {
		p.hang(text.Pad("  "+label, labelWidth, ' '), wrap(strings.Split(plain(s), " "), pageWidth-labelWidth), "")
	}
}

// command writes a line from [CommandLine] beside a label, continued with
// backslashes so that it can still be pasted.
func (p *page) command(label, line string) {
	var words []string
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(line)) {
		if err != nil {
			return
		}
		s := line[word.Pos().Offset():word.End().Offset()]
		if last := len(words) - 1; last >= 0 && isBareFlag(words[last]) && s[0] != '-' && widthOf(words[last]+s) < pageWidth-3 {
			words[last] += " " + s // a flag stays on one line with its value
		} else {
			words = append(words, s)
		}
	}
	p.hang(text.Pad("  "+label, labelWidth, ' '), wrap(words, pageWidth-labelWidth-2), ` \`)
}

func isBareFlag(word string) bool { return word[0] == '-' && !strings.Contains(word, " ") }

// hang writes the first line after lead and the others below it. A long id
// gives up the indent before it gives up the page width.
func (p *page) hang(lead string, lines []string, continued string) {
	for i, line := range lines {
		if i < len(lines)-1 {
			line += continued
		}
		indent := strings.Repeat(" ", max(0, min(len(lead), pageWidth-widthOf(line))))
		switch {
		case i > 0 || strings.TrimSpace(lead) == "":
			p.WriteString(indent)
		case len(indent) < len(lead):
			p.WriteString(strings.TrimRight(lead, " ") + "\n" + indent)
		default:
			p.WriteString(lead)
		}
		p.WriteString(line + "\n")
	}
}

// wrap joins words into lines. A word longer than width gets a line to itself;
// go-pretty's wrapping would cut it.
func wrap(words []string, width int) []string {
	var lines []string
	used := 0
	for _, word := range words {
		size := widthOf(word)
		if last := len(lines) - 1; last >= 0 && used+1+size <= width {
			lines[last], used = lines[last]+" "+word, used+1+size
		} else {
			lines, used = append(lines, word), size
		}
	}
	return lines
}

// widthOf returns the columns that printable text takes. Nearly all of it is
// ASCII, for which measuring graphemes would be most of the time spent rendering.
func widthOf(s string) int {
	if utf8.RuneCountInString(s) == len(s) {
		return len(s)
	}
	return text.StringWidth(s)
}
