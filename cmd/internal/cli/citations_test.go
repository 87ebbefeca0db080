package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/shell"
)

const repository = "../../.."

// commands lists a command and all those below it, in the order of the help.
func commands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		all = append(all, commands(sub)...)
	}
	return all
}

var citation = regexp.MustCompile("(?m)(?:^ *|`|\\| |- |run: )fkinspect ([^`\n|#>]+)")

// checkCitations parses each command line in a text, and returns their number.
func checkCitations(t *testing.T, source, text string) int {
	t.Helper()
	text = strings.NewReplacer("\\\n", "", "<job id>", "ID", "<(", "FILE #", "--partition N", "--partition 0", "…", "").Replace(text)
	matches := citation.FindAllStringSubmatch(text, -1)
	for _, match := range matches {
		words, err := shell.Fields(match[1], func(name string) string { return name })
		var cmd *cobra.Command
		if err == nil {
			root := newRoot()
			root.InitDefaultCompletionCmd()
			root.InitDefaultVersionFlag()
			cmd, words, err = root.Find(words)
		}
		if err == nil {
			cmd.InitDefaultHelpFlag()
			err = cmd.ParseFlags(words)
		}
		if err == nil && len(words) > 0 { // prose may name a command without its arguments
			err = cmd.ValidateArgs(cmd.Flags().Args())
		}
		require.NoError(t, err, "%s: fkinspect %s", source, match[1])
	}
	return len(matches)
}

func TestArticlesCiteOnlyRealCommands(t *testing.T) {
	cited := 0
	for _, article := range allArticles(t) {
		cited += checkCitations(t, article.ID, article.Body)
	}
	assert.Greater(t, cited, 20)
}

func TestDocsAndExamplesCiteOnlyRealCommands(t *testing.T) {
	examples, err := filepath.Glob(repository + "/examples/*.y*ml")
	require.NoError(t, err)
	require.NotEmpty(t, examples)
	script, cited := regexp.MustCompile("(?s)```sh\n.*?```"), 0
	for _, file := range append(pages(t), examples...) {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		text := string(content)
		if filepath.Ext(file) == ".md" {
			text = strings.Join(script.FindAllString(text, -1), "\n")
		}
		cited += checkCitations(t, file, text)
	}
	assert.Greater(t, cited, 50)
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for _, cmd := range commands(newRoot()) {
		assert.Contains(t, cmd.Example, cmd.CommandPath())
		assert.GreaterOrEqual(t, checkCitations(t, cmd.CommandPath(), cmd.Example), 1, cmd.CommandPath())
	}
}

func TestAFlagTakesTheSameThingInEveryCommand(t *testing.T) {
	first := map[string]string{}
	for _, cmd := range commands(newRoot()) {
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			takes, _ := pflag.UnquoteUsage(flag)
			assert.Regexp(t, `^[A-Z:=]*$`, takes, "%s --%s", cmd.Name(), flag.Name)
			if first[flag.Name] == "" {
				first[flag.Name] = flag.Shorthand + " " + takes
			}
			assert.Equal(t, first[flag.Name], flag.Shorthand+" "+takes, "%s --%s", cmd.Name(), flag.Name)
		})
	}
}

// pages lists the Markdown files at the top of the repository and in docs.
func pages(t *testing.T) []string {
	t.Helper()
	top, err := filepath.Glob(repository + "/*.md")
	require.NoError(t, err)
	docs, err := filepath.Glob(repository + "/docs/*.md")
	require.NoError(t, err)
	return append(top, docs...)
}
