package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/txn"
)

func (p *page) checkpoint(c *checkpoint.Checkpoint) {
	if c == nil {
		return
	}
	p.heading(strings.ToUpper(c.String()), text.FgCyan)
	p.field("Path", c.Path)
	p.field("Newer", c.Newer)
	prefixes := slices.Clone(c.Prefixes)
	for i, prefix := range prefixes {
		if c.Pools(prefix) {
			prefixes[i] += " (POOLING)"
		}
	}
	p.field("Prefixes", strings.Join(prefixes, ", "))
	if len(c.Foreign) > 0 {
		p.field("Other", "state that is not in a Kafka format: "+inspect.Some(c.Foreign, namesShown))
	}

	header := []string{"PROMISED TRANSACTION", "PRODUCER", "EPOCH", "NOW"}
	if len(c.Transactions) > 0 && c.Transactions[0].Fate == "" {
		header = header[:3]
	}
	listSection(p, header, c.Transactions, func(t checkpoint.Transaction) []string {
		return []string{t.ID, fmt.Sprint(t.ProducerID), fmt.Sprint(t.Epoch), string(t.Fate)}[:len(header)]
	})
	listSection(p, []string{"SOURCE TOPIC", "PARTITION", "NEXT OFFSET"}, c.Offsets, func(o checkpoint.Offset) []string {
		if o.Next == nil {
			return []string{o.Topic, fmt.Sprint(o.Number), "unread"}
		}
		return []string{o.Topic, fmt.Sprint(o.Number), fmt.Sprint(*o.Next)}
	})
}

// owedTransactions lists the open transactions that a checkpoint has a say on.
func (p *page) owedTransactions(rows []txn.Row) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row txn.Row) bool { return row.Owed == nil || row.TransactionalID == nil })
	listSection(p, []string{"OPEN TRANSACTION", "VERDICT", "OWED"}, rows, func(row txn.Row) []string {
		return []string{*row.TransactionalID, string(row.Verdict), yesOrNo(*row.Owed)}
	})
}

// listSection writes a table that has a row for each subtask or partition as a section of its own.
func listSection[T any](p *page, header []string, items []T, cells func(T) []string) {
	const shown = 40
	if len(items) > 0 {
		p.section()
		listing(p, header, items, shown, cells)
	}
}
