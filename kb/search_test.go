package kb_test

import (
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/kb"
)

var loadAll = sync.OnceValues(kb.All)

func all(tb testing.TB) []*kb.Article {
	tb.Helper()
	articles, err := loadAll()
	require.NoError(tb, err)
	return articles
}

// lines returns the lines of a file in testdata, without its comments.
func lines(t *testing.T, name string) []string {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return slices.DeleteFunc(strings.Split(string(content), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
}

func search(articles []*kb.Article, query string) []string {
	var ids []string
	for _, article := range kb.Search(articles, query) {
		ids = append(ids, article.ID)
	}
	return ids
}

func TestSymptomsFindTheirArticleAmongTheFirstThree(t *testing.T) {
	t.Parallel()
	articles, queries := all(t), lines(t, "queries.tsv")
	require.Len(t, queries, 30)
	var first, hits int
	for _, line := range queries {
		query, want, _ := strings.Cut(line, "\t")
		found := search(articles, query)
		switch slices.Index(found, want) {
		case 0:
			first++
			hits++
		case 1, 2:
			hits++
		default:
			t.Logf("%q wants %s, and finds %v", query, want, found)
		}
	}
	t.Logf("%d of %d are among the first three, and %d are first", hits, len(queries), first)
	assert.GreaterOrEqual(t, hits, 27)
}

func TestSearchCopesWithWordFormsKeysAndMessages(t *testing.T) {
	t.Parallel()
	articles := all(t)
	for query, want := range map[string]string{
		"oomkilled":                            "container-oom-killed",
		"OOM killing":                          "container-oom-killed",
		"checkpoint timed out":                 "checkpoint-timeout",
		"leaking timer":                        "timer-leak",
		"txn-zombie":                           "transaction-stuck",
		"s3.entropy.key":                       "checkpoint-storage-throttled",
		"NoResourceAvailableException":         "not-enough-slots",
		"Checkpoint expired before completing": "checkpoint-timeout",
	} {
		found := search(articles, query)
		require.NotEmpty(t, found, query)
		assert.Equal(t, want, found[0], query)
	}
	for _, query := range []string{"zebra", "the of", "", "…"} {
		assert.Empty(t, search(articles, query), query)
	}
}

func TestCorrectMatchesWholeNames(t *testing.T) {
	articles := all(t)
	timeout := []kb.Correction{{Name: "checkpoint.timeout", Use: "execution.checkpointing.timeout", Article: "checkpoint-timeout"}}
	for _, text := range []string{"checkpoint.timeout", "checkpoint.timeout: 10min", "-Dcheckpoint.timeout=1", "SET 'Checkpoint.Timeout' = '1';"} {
		assert.Equal(t, timeout, kb.Correct(articles, text), text)
	}
	for _, text := range []string{"execution.checkpointing.timeout", "checkpoint timeout", "numRecordsOut", "restart-strategy.type"} {
		assert.Empty(t, kb.Correct(articles, text), text)
	}
	assert.Equal(t,
		[]kb.Correction{{Name: "state.checkpoints.dir", Deprecated: true, Use: "execution.checkpointing.dir", Article: "unknown-config-key"}},
		kb.Correct(articles, "state.checkpoints.dir"))
}
