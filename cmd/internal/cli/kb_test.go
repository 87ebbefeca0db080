package cli

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/kb"
)

func allArticles(t *testing.T) []*kb.Article {
	t.Helper()
	articles, err := kb.All()
	require.NoError(t, err)
	return articles
}

func TestChecksAndAdvicePairUp(t *testing.T) {
	declared, advised := map[string]string{}, map[string]string{}
	for _, rule := range rules() {
		declared[rule.ID] = rule.Article
		adviser, err := kb.NewAdviser(rule.Article, rule.ID)
		require.NoError(t, err)
		advice, err := adviser.Advise(nil)
		require.NoError(t, err)
		assert.NotEmpty(t, advice.Cause, rule.ID)
		assert.NotEmpty(t, advice.Remedy, rule.ID)
		assert.Equal(t, rule.Article, runJSON(t, "kb", "show", rule.ID).Articles[0].ID)
	}
	for _, article := range allArticles(t) {
		for check := range article.Checks {
			assert.Empty(t, advised[check], "two articles advise on %s", check)
			advised[check] = article.ID
		}
	}
	assert.Equal(t, declared, advised)
}

func TestShowLosesNoWordAndKeepsNoMarkup(t *testing.T) {
	word := regexp.MustCompile(`[A-Za-z]{2,}`)
	markup := regexp.MustCompile("```\\w*|\\.md\\)")
	for _, article := range allArticles(t) {
		shown := runCLI(t, "", "kb", "show", article.ID)
		require.Zero(t, shown.exit, shown.stderr)
		assert.Subset(t, word.FindAllString(shown.stdout, -1), word.FindAllString(markup.ReplaceAllString(article.Body, " "), -1), article.ID)
		assert.NotRegexp(t, "```|\\.md\\)|\n## |\n *\\|", shown.stdout, article.ID)
	}
}

func TestKBCommands(t *testing.T) {
	assert.Len(t, runJSON(t, "kb", "list").Articles, len(allArticles(t)))

	invented := runCLI(t, "", "kb", "search", "slot.timeout")
	assert.Contains(t, invented.stdout, "There is no such key or metric: slot.timeout. Use slot.request.timeout.")
	assert.Equal(t, "container-oom-killed", runJSON(t, "kb", "search", "exit", "137").Articles[0].ID)
	assert.Contains(t, runCLI(t, "", "kb", "search", "zebra", "-o", "json").stdout, `"articles": []`)

	typo := runCLI(t, "", "kb", "show", "timer-leek")
	assert.Equal(t, 2, typo.exit)
	assert.Contains(t, typo.stderr, "did you mean timer-leak")
	assert.Equal(t, 2, runCLI(t, "", "kb", "serach", "x").exit)
}
