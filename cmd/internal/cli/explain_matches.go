package cli

import (
	"cmp"
	"slices"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/kb"
)

func matchRow(match kb.Match) render.Match {
	first := match.Messages[0]
	row := render.Match{
		Article: match.Article.ID, Title: match.Article.Title, Messages: match.Messages,
		Severity: inspect.Severity(first.Severity), Role: first.Role, File: first.File, FirstLine: first.FirstLine,
	}
	for _, message := range match.Messages {
		row.Count += message.Count
		row.Prefix, row.TransactionalID = cmp.Or(row.Prefix, message.Prefix), cmp.Or(row.TransactionalID, message.ClientID)
		if severity := inspect.Severity(message.Severity); severity.AtLeast(row.Severity) {
			row.Severity = severity
		}
		for _, t := range message.Transactions {
			if !slices.Contains(row.TransactionalIDs, t.ID) {
				row.TransactionalIDs = append(row.TransactionalIDs, t.ID)
			}
		}
	}
	if len(row.TransactionalIDs) > 0 {
		row.TransactionalID = row.TransactionalIDs[0]
	}
	if name, ok := txn.ParseName(row.TransactionalID); ok {
		row.Prefix, row.Subtask = name.Prefix, &name.Subtask
	}
	if row.Severity != inspect.Info {
		row.Remedy = render.FirstParagraph(match.Article.Section("The fix"))
	}
	return row
}

// explanation is the answer in one line.
func explanation(matches []render.Match, lines int) string {
	read := inspect.Count(lines, "line")
	switch {
	case len(matches) == 0:
		return "No known problem in " + read + ". Try 'fkinspect kb search WORDS'."
	case matches[0].Severity == inspect.Info:
		return inspect.Count(len(matches), "note") + " in " + read + "."
	case matches[0].Role == kb.Effect:
		return "Only consequences in " + read + ". The cause may be in another log."
	case len(matches) > 1 && matches[1].Role == kb.Alternative:
		return "Either " + matches[0].Article + " or " + matches[1].Article + ": the log is the same for both."
	}
	return inspect.Count(len(matches), "match") + " in " + read + ". Start with " + matches[0].Article + "."
}
