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
		Remedy:   render.FirstParagraph(match.Article.Section("The fix")),
		Severity: inspect.Severity(first.Severity), Role: first.Role, File: first.File, FirstLine: first.FirstLine,
	}
	for _, message := range match.Messages {
		row.Count += message.Count
		row.Prefix, row.Topic = cmp.Or(row.Prefix, message.Prefix), cmp.Or(row.Topic, message.Topic)
		if severity := inspect.Severity(message.Severity); severity.AtLeast(row.Severity) {
			row.Severity = severity
		}
		for _, id := range message.IDs() {
			if !slices.Contains(row.TransactionalIDs, id) {
				row.TransactionalID, row.TransactionalIDs = cmp.Or(row.TransactionalID, id), append(row.TransactionalIDs, id)
			}
		}
	}
	if name, ok := txn.ParseName(row.TransactionalID); ok {
		row.Prefix, row.Subtask = name.Prefix, &name.Subtask
	}
	return row
}

// explanation is the answer in one line.
func explanation(matches []render.Match, lines int) string {
	read := inspect.Count(lines, "line")
	switch {
	case len(matches) == 0:
		return "No known problem in " + read + ". Try 'fkinspect kb search WORDS'."
	case matches[0].Messages[0].Restoring:
		return "A restore dropped a commit, and the log cannot tell whether that lost records."
	case matches[0].Severity == inspect.Info:
		return inspect.Count(len(matches), "note") + " in " + read + "."
	case matches[0].Role == kb.Effect:
		return "Only consequences in " + read + ". The cause may be in another log."
	case len(matches) > 1 && matches[1].Role == kb.Alternative:
		return "Either " + matches[0].Article + " or " + matches[1].Article + ": the log is the same for both."
	}
	return inspect.Count(len(matches), "match") + " in " + read + ". Start with " + matches[0].Article + "."
}
