package cli

import (
	"cmp"
	"maps"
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
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	var output outputFlag
	output.register(cmd.PersistentFlags())
	// consult makes a subcommand's action out of a question to the articles.
	consult := func(ask func([]*kb.Article, []string) (*render.Document, error)) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			articles, err := kb.All()
			if err != nil {
				return err
			}
			doc, err := ask(articles, args)
			if err != nil {
				return err
			}
			doc.Report = inspect.Policy{}.Report(nil, nil)
			return output.write(cmd, doc)
		}
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "list",
		Short: "List the articles by category",
		Args:  cobra.NoArgs,
		RunE:  consult(listArticles),
	}, &cobra.Command{
		Use:     "show ID",
		Short:   "Show an article, by its id or by the id of a check",
		Example: "  fkinspect kb show transaction-timeout\n  fkinspect kb show txn-zombie",
		Args:    cobra.ExactArgs(1),
		RunE:    consult(showArticle),
	}, &cobra.Command{
		Use:     "search WORDS...",
		Short:   "Find articles by symptom, message or setting",
		Example: "  fkinspect kb search windows not firing\n  fkinspect kb search checkpoint.timeout",
		Args:    cobra.MinimumNArgs(1),
		RunE:    consult(searchArticles),
	})
	return cmd
}

func listArticles(articles []*kb.Article, _ []string) (*render.Document, error) {
	slices.SortStableFunc(articles, func(a, b *kb.Article) int { return cmp.Compare(a.Category, b.Category) })
	doc := &render.Document{Conclusion: inspect.Count(len(articles), "article") + ". Read one with 'fkinspect kb show ID'."}
	for _, article := range articles {
		doc.Articles = append(doc.Articles, render.Article{Article: article})
	}
	return doc, nil
}

func searchArticles(articles []*kb.Article, words []string) (*render.Document, error) {
	const mostResults = 8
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

func showArticle(articles []*kb.Article, args []string) (*render.Document, error) {
	named := map[string]*kb.Article{}
	for _, article := range articles {
		for check := range article.Checks {
			named[check] = article
		}
	}
	for _, article := range articles {
		named[article.ID] = article
	}
	article := named[strings.TrimSuffix(strings.ToLower(args[0]), ".md")]
	if article == nil {
		return nil, &inspect.UnknownNameError{Kind: "article or check", Name: args[0], Known: slices.Collect(maps.Keys(named))}
	}
	return &render.Document{Articles: []render.Article{{Article: article, Markdown: article.Body}}}, nil
}
