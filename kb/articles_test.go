package kb_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/kb"
)

func TestArticlesHaveEverySection(t *testing.T) {
	for _, a := range all(t) {
		assert.NotEmpty(t, a.Category, a.ID)
		assert.True(t, strings.HasPrefix(a.Body, "# "+a.Title+"\n"), "%s must begin with its title", a.ID)
		for _, heading := range []string{"Symptoms", "Causes", "How to confirm", "The fix", "What not to do", "Versions"} {
			assert.NotEmpty(t, a.Section(heading), "%s: %s", a.ID, heading)
		}
		if len(a.Logs) > 0 {
			assert.Regexp(t, "^(?:[A-Z[]|`[^`])", a.Section("The fix"), "explain prints how the fix of %s begins, so that must be prose", a.ID)
		}
	}
}

func TestLinksLeadToArticles(t *testing.T) {
	link, links := regexp.MustCompile(`\]\(([^)]+)\)`), 0
	for _, a := range all(t) {
		for _, match := range link.FindAllStringSubmatch(a.Body, -1) {
			id, ok := strings.CutSuffix(match[1], ".md")
			_, err := kb.Load(id)
			assert.True(t, ok && err == nil, "%s links to %s", a.ID, match[1])
			links++
		}
	}
	assert.Greater(t, links, 50)
}

func TestInventedAndOldNamesAreOnlyWarnedAgainst(t *testing.T) {
	t.Parallel()
	articles := all(t)
	for _, a := range articles {
		recommended := strings.Replace(a.Body, a.Section("What not to do"), "", 1)
		for _, advice := range a.Checks {
			recommended += " " + advice.Cause + " " + advice.Remedy
		}
		for _, s := range a.Logs {
			recommended += " " + s.Means
		}
		for name, use := range a.Invented {
			recommended += " " + use
			assert.Equal(t, a.ID, kb.Search(articles, name)[0].ID, name)
		}
		assert.Empty(t, kb.Correct(articles, recommended), a.ID)
	}
}

func TestEveryInventedNameIsCorrected(t *testing.T) {
	articles, names := all(t), lines(t, "invented.txt")
	require.Len(t, names, 58)
	for _, name := range names {
		assert.Len(t, kb.Correct(articles, name), 1, name)
	}
}
