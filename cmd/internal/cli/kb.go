package cli

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/kb"
)

func newKBCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "kb",
		Short: "Read the knowledge base of causes and fixes",
		Long: `Read the articles that findings and 'explain' take their causes and fixes from.
They are part of the binary, and need no cluster.`,
		Example: "  fkinspect kb search windows not firing\n  fkinspect kb show txn-zombie",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	var output outputFlag
	output.register(cmd.PersistentFlags())
	printed := func(answer func(args []string) (*render.Document, error)) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			doc, err := answer(args)
			if err != nil {
				return err
			}
			doc.Report = inspect.Policy{}.Report(nil, nil)
			return output.write(cmd, doc)
		}
	}
	cmd.AddCommand(&cobra.Command{
		Use:     "list",
		Short:   "List the articles by category",
		Example: "  fkinspect kb list\n  fkinspect kb list -o json",
		Args:    cobra.NoArgs,
		RunE:    printed(listArticles),
	}, &cobra.Command{
		Use:     "show ID",
		Short:   "Show an article, by its id or by the id of a check",
		Example: "  fkinspect kb show transaction-timeout\n  fkinspect kb show txn-zombie",
		Args:    takes(1, 1, "name one article or check, or look for it with 'fkinspect kb search WORDS'"),
		RunE:    printed(showArticle),

		ValidArgsFunction: completeArticles,
	}, &cobra.Command{
		Use:     "search WORDS...",
		Short:   "Find articles by symptom, message or setting",
		Example: "  fkinspect kb search windows not firing\n  fkinspect kb search checkpoint.timeout\n  fkinspect kb search -- --allowNonRestoredState",
		Args:    takes(1, math.MaxInt, "give some words to look for"),
		RunE:    printed(searchArticles),
	})
	return cmd
}

func listArticles([]string) (*render.Document, error) {
	articles, err := kb.All()
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(articles, func(a, b *kb.Article) int { return cmp.Compare(a.Category, b.Category) })
	doc := &render.Document{Conclusion: inspect.Count(len(articles), "article") + ". Read one with 'fkinspect kb show ID'."}
	for _, article := range articles {
		doc.Articles = append(doc.Articles, render.Article{Article: article})
	}
	return doc, nil
}

func searchArticles(words []string) (*render.Document, error) {
	const mostResults = 8
	articles, err := kb.All()
	if err != nil {
		return nil, err
	}
	query := strings.Join(words, " ")
	doc := &render.Document{
		Articles:    []render.Article{},
		Corrections: kb.Correct(articles, query),
		Conclusion:  "No article has these words. Try others, or 'fkinspect kb list'.",
	}
	found := kb.Search(articles, query)
	for i, article := range found[:min(len(found), mostResults)] {
		doc.Articles = append(doc.Articles, render.Article{Article: article, Rank: i + 1})
		doc.Conclusion = "Read the best match with 'fkinspect kb show " + found[0].ID + "'."
	}
	return doc, nil
}

func showArticle(args []string) (*render.Document, error) {
	articleOf := map[string]string{}
	for _, rule := range rules() {
		articleOf[rule.ID] = rule.Article
	}
	for _, id := range kb.IDs() {
		articleOf[id] = id
	}
	id, ok := articleOf[strings.TrimSuffix(strings.ToLower(args[0]), ".md")]
	if !ok {
		return nil, &inspect.UnknownNameError{Kind: "article or check", Name: args[0], Known: slices.Collect(maps.Keys(articleOf))}
	}
	article, err := kb.Load(id)
	if err != nil {
		return nil, err
	}
	return &render.Document{Articles: []render.Article{{Article: article, Markdown: article.Body}}}, nil
}
