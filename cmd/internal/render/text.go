package render

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// plain makes text from a user or a cluster safe for a terminal: control and
// invisible characters appear as escapes instead of taking effect.
func plain(s string) string {
	var out strings.Builder
	for _, r := range s {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// CommandLine quotes the words for a shell. It returns "" if one of them holds
// a NUL, which no command line can carry.
func CommandLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		var err error
		if quoted[i], err = syntax.Quote(word, syntax.LangBash); err != nil {
			return ""
		}
		// At a prompt, Bash replaces "!!" with an earlier command, unless it is in single quotes.
		if strings.Contains(word, "!") && !strings.HasPrefix(quoted[i], "$'") {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// Error writes the error that ended a run.
func Error(w io.Writer, err error) {
	prefix := "fkinspect: "
	for line := range strings.Lines(err.Error()) {
		_, _ = fmt.Fprintln(w, prefix+plain(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")))
		prefix = "  "
	}
}
