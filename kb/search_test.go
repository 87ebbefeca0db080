package kb_test

import (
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

func search(articles []*kb.Article, query string) []string {
	var ids []string
	for _, article := range kb.Search(articles, query) {
		ids = append(ids, article.ID)
	}
	return ids
}

func TestSearchCopesWithWordFormsKeysAndMessages(t *testing.T) {
	t.Parallel()
	articles := all(t)
	for query, want := range map[string]string{
		"oomkilled":                            "container-oom-killed",
		"OOM killing":                          "container-oom-killed",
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
