package render

import (
	"fmt"
	"slices"

	"example.com/fkinspect/inspect"
)

// recapFrom is the number of stories from which the first has left the screen by the end.
const recapFrom = 3

// recap lists the root cause of each story that is more than a note.
func (p *page) recap(stories []story) {
	var rows [][]string
	for _, steps := range stories {
		if root, worst := steps[0].problem, steps.worst(); worst.AtLeast(inspect.Warning) {
			rows = append(rows, []string{root.whose(), root[0].Check, string(worst)})
		}
	}
	if len(rows) < recapFrom {
		return
	}
	slices.SortStableFunc(rows, func(a, b []string) int { return slices.Compare(a[2:], b[2:]) }) // critical before warning
	p.heading("ROOT CAUSES")
	p.grid([]string{"WHERE", "CHECK", "HARM"}, rows[:min(len(rows), linksShown)])
	if rest := len(rows) - linksShown; rest > 0 {
		p.paragraph(fmt.Sprintf("and %d more", rest))
	}
}
