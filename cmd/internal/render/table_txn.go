package render

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/jedib0t/go-pretty/v6/text"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

// healthyShown bounds the lines of healthy transactions, which would otherwise
// push the problems off the screen.
const healthyShown = 15

// healthyTransactions writes a line for each prefix, and one for each other id.
func (p *page) healthyTransactions(rows []txn.Row) {
	type writer struct {
		open   int
		oldest float64
		topics map[string]bool
	}
	writers := map[string]*writer{}
	total := 0
	for _, row := range rows {
		if row.Verdict != txn.Healthy {
			continue
		}
		name := cmp.Or(row.Prefix, *row.TransactionalID)
		w := writers[name]
		if w == nil {
			w = &writer{topics: map[string]bool{}}
			writers[name] = w
		}
		total++
		w.open++
		w.oldest = max(w.oldest, *row.Age)
		for _, partition := range row.Partitions {
			w.topics[partition.Topic] = true
		}
	}
	if total == 0 {
		return
	}

	p.heading("HEALTHY  "+inspect.Count(total, "open transaction"), text.FgGreen)
	names := slices.Sorted(maps.Keys(writers))
	listing(p, []string{"PREFIX OR ID", "OPEN", "OLDEST", "TOPICS"}, names, healthyShown, func(name string) []string {
		w := writers[name]
		return []string{name, strconv.Itoa(w.open), spanOf(w.oldest), strconv.Itoa(len(w.topics))}
	})
}
