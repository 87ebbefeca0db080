package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/kafkax"
	"example.com/fkinspect/kb"
)

// askCluster settles, if the user has named a cluster, what the log leaves open:
// whether a dropped commit lost records, and what fenced a writer.
func (f *explainFlags) askCluster(cmd *cobra.Command, doc *render.Document) error {
	var ids []string
	topics := slices.Clone(f.topics)
	for _, match := range doc.Matches {
		for _, message := range match.Messages {
			if !message.Restoring && message.Role != kb.Alternative {
				continue
			}
			if message.Topic != "" {
				topics = append(topics, message.Topic)
			}
			ids = append(ids, message.IDs()...)
		}
	}
	query, ok := txn.LookUp(ids, inspect.Distinct(topics))
	if !ok {
		return nil
	}
	query.Observe = f.observe

	_, err := f.examine(cmd, func(ctx context.Context, cluster *kafkax.Cluster) (*render.Document, error) {
		assessment, gaps, err := assessTransactions(ctx, cmd, cluster, query)
		if err != nil {
			return nil, err
		}
		doc.Gaps = append(doc.Gaps, gaps...)
		if len(gaps) == 0 && !slices.ContainsFunc(query.Prefixes, func(prefix string) bool { return assessment.Sinks[prefix] != nil }) {
			doc.Conclusion += " The cluster cannot tell: it has no id under " + inspect.Some(query.Prefixes, 3) + ". Is it the one that the sink writes to?"
			return doc, nil
		}
		tellFates(doc, assessment)
		tellCause(doc, assessment.Testimony())
		return doc, nil
	})
	switch {
	case errors.Is(err, errNoCluster):
		doc.Conclusion += " Add -b HOST:PORT to ask the cluster."
	case cmd.Context().Err() != nil:
		return err
	case err != nil: // what the log says is still worth printing
		doc.Gaps = append(doc.Gaps, inspect.Gap{Reason: inspect.Unreachable, Scope: "cluster", Detail: err.Error()})
	}
	return nil
}

// tellFates says of each restore's dropped commit whether it lost records.
func tellFates(doc *render.Document, a *txn.Assessment) {
	const idsShown = 4
	for i := range doc.Matches {
		match, fates, unlisted := &doc.Matches[i], map[txn.Fate][]string{}, false
		for _, message := range match.Messages {
			if message.Restoring {
				unlisted = unlisted || len(message.Transactions) == kb.MostTransactions
				for _, t := range message.Transactions {
					fate := a.FateOf(t.ID, t.ProducerID, t.Epoch)
					fates[fate] = append(fates[fate], t.ID)
				}
			}
		}
		switch lost, unknown := fates[txn.FateAborted], fates[txn.FateUnknown]; {
		case len(lost) > 0:
			match.Severity = inspect.Critical
			match.Cluster = "Records were lost: the restore owed " + inspect.Some(lost, idsShown) + ", which had been aborted."
		case len(unknown) > 0:
			match.Cluster = "Cannot tell whether records were lost: it no longer shows how " + inspect.Some(unknown, idsShown) + " ended."
		case unlisted:
			match.Cluster = "The first " + inspect.Count(kb.MostTransactions, "transaction") + " had been committed. The others were not looked up."
		case len(fates) > 0:
			match.Cluster = "The restore's dropped commit is harmless: " + inspect.Some(fates[txn.FateCommitted], idsShown) + " had been committed."
		}
	}
	rerank(doc, func(m render.Match) bool { return m.Severity == inspect.Critical && m.Cluster != "" })
}

// tellCause weighs the matches that share a fencing's message, and puts the one with evidence first.
func tellCause(doc *render.Document, evidence map[string]string) {
	rivals := rivalsIn(doc.Matches)
	var supported []string
	for _, match := range rivals {
		said := "Shows no sign of this."
		if proof, ok := evidence[match.Article]; ok {
			said, match.Role, supported = "Supports this: "+proof+".", kb.Cause, append(supported, match.Article)
		} else if len(evidence) > 0 {
			match.Role = kb.Alternative
		}
		match.Cluster = strings.TrimSpace(said + " " + match.Cluster)
	}
	if len(rivals) == 0 {
		return
	}
	doc.Conclusion = "The cluster cannot tell " + rivals[0].Article + " from " + rivals[len(rivals)-1].Article +
		". A restart erases the evidence; the coordinator's log still has it."
	if len(supported) > 0 {
		rerank(doc, func(m render.Match) bool { return slices.Contains(supported, m.Article) })
		doc.Conclusion = "The cluster's evidence supports " + strings.Join(supported, " and ") + "."
	}
}

// rivalsIn returns the matches that give different causes for one message.
func rivalsIn(matches []render.Match) []*render.Match {
	disputed := map[string]bool{}
	for _, match := range matches {
		for _, message := range match.Messages {
			disputed[message.Text] = disputed[message.Text] || message.Role == kb.Alternative
		}
	}
	var rivals []*render.Match
	for i, match := range matches {
		if slices.ContainsFunc(match.Messages, func(m kb.Message) bool { return disputed[m.Text] }) {
			rivals = append(rivals, &matches[i])
		}
	}
	return rivals
}

// rerank moves the proven matches to the front, and makes the first one's evidence the conclusion.
func rerank(doc *render.Document, proven func(render.Match) bool) {
	rank := map[bool]int{true: 0, false: 1}
	slices.SortStableFunc(doc.Matches, func(a, b render.Match) int { return cmp.Compare(rank[proven(a)], rank[proven(b)]) })
	doc.Conclusion = cmp.Or(doc.Matches[0].Cluster, doc.Conclusion)
}
