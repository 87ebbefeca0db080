package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/kafkax/kafkatest"
	"example.com/fkinspect/kb"
)

// Flink ignores a key that it does not know, so a wrong one in an article would fail in silence.
func TestArticlesNameOnlyRealAndCurrentKeys(t *testing.T) {
	if testing.Short() {
		t.Skip("needs Flink's jars")
	}
	t.Parallel()
	modules, err := kafkatest.Classpath("flink-modules", "flink.version="+string(kafkatest.Flink2))
	require.NoError(t, err)
	flink2, flink1 := declaredKeys(t, kafkatest.Flink2, modules), declaredKeys(t, kafkatest.Flink1)
	listed, err := os.ReadFile(kafkatest.Testdata("flink-modules", "other-names.txt"))
	require.NoError(t, err)
	others := strings.Split(string(listed), "\n")
	articles, err := kb.All()
	require.NoError(t, err)

	current := map[string]bool{}
	for _, a := range articles {
		for _, key := range keysIn(a) {
			switch {
			case flink2[key] == "current":
				current[key] = true
			case flink1[key] == "current" && strings.Contains(a.Section("Versions"), key):
			case len(kb.Correct(articles, key)) > 0: // package kb tests that these are only warned against
			default:
				assert.True(t, slices.Contains(others, key) && flink2[key] == "",
					"%s names %s, which is neither a current key of Flink nor in other-names.txt", a.ID, key)
			}
		}
		for name := range a.Invented {
			assert.Empty(t, flink1[name]+flink2[name], "%s calls %s invented", a.ID, name)
		}
		for name := range a.Renamed {
			assert.Equal(t, "deprecated", cmp.Or(flink2[name], flink1[name]), "%s calls %s renamed", a.ID, name)
		}
	}
	assert.Greater(t, len(current), 80, "keys that were found in both the articles and the jars")
	t.Logf("%d current keys", len(current))
}

// declaredKeys maps the keys in Flink's jars to "current" or "deprecated".
func declaredKeys(t *testing.T, version kafkatest.FlinkVersion, more ...string) map[string]string {
	t.Helper()
	core, err := kafkatest.FlinkClasspath(version)
	require.NoError(t, err)
	classpath := strings.Join(append(more, core), string(filepath.ListSeparator))
	out, err := kafkatest.Java(t.Context(), classpath, kafkatest.Testdata("flink-modules", "Keys.java")).Output()
	require.NoError(t, err)
	keys := map[string]string{}
	for line := range strings.Lines(string(out)) {
		if key, status, _ := strings.Cut(strings.TrimSpace(line), " "); keys[key] != "current" {
			keys[key] = status
		}
	}
	return keys
}

var (
	programBlock = regexp.MustCompile("(?s)```(?:java|python|sql)\n.*?```")
	quoted       = regexp.MustCompile(`"[^"\n]*"|'[^'\n]*'`)
	// A dotted name in lower case, with the character after it. Paths and members of classes are none.
	dottedName = regexp.MustCompile(`(?:^|[^\w./-])([a-z][\w-]*(?:\.[a-z][\w-]*)+)(\(|\.[A-Z])?`)
	fileName   = regexp.MustCompile(`\.(md|sh|jar|log|gz|properties|yaml)$`)
)

// keysIn returns all that looks like a key in an article. In a program, only a string can be one.
func keysIn(a *kb.Article) []string {
	text := programBlock.ReplaceAllStringFunc(a.Body, func(code string) string {
		return strings.Join(quoted.FindAllString(code, -1), " ")
	})
	for _, advice := range a.Checks {
		text += " " + advice.Cause + " " + advice.Remedy
	}
	for _, signature := range a.Logs {
		text += " " + signature.Means
	}
	for _, names := range []map[string]string{a.Invented, a.Renamed} {
		for _, use := range names {
			text += " " + use
		}
	}
	var keys []string
	for _, match := range dottedName.FindAllStringSubmatch(text, -1) {
		if match[2] == "" && !fileName.MatchString(match[1]) {
			keys = append(keys, match[1])
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}
