package cli

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

func TestEveryRelativeLinkAndAnchorResolves(t *testing.T) {
	checked := 0
	for _, page := range pages(t) {
		links, _ := outline(t, page)
		for _, link := range links {
			target, err := url.Parse(link)
			require.NoError(t, err, page)
			if target.IsAbs() {
				continue
			}
			checked++
			file := page
			if target.Path != "" {
				file = filepath.Join(filepath.Dir(page), target.Path)
			}
			if _, err := os.Stat(file); assert.NoError(t, err, "%s links to %s", page, link) && target.Fragment != "" {
				_, anchors := outline(t, file)
				assert.True(t, anchors[target.Fragment], "%s links to %s, which has no such heading", page, link)
			}
		}
	}
	assert.Greater(t, checked, 100)
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)

// outline returns a page's links, and the anchors that GitHub and GitLab give its headings.
func outline(t *testing.T, file string) (links []string, anchors map[string]bool) {
	t.Helper()
	source, err := os.ReadFile(file)
	require.NoError(t, err)
	anchors = map[string]bool{}
	page := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	require.NoError(t, ast.Walk(page, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			links = append(links, string(node.Destination))
		case *ast.Image:
			links = append(links, string(node.Destination))
		case *ast.Heading:
			stem := strings.TrimPrefix(anchor(notInAnchor.ReplaceAllString(string(node.Lines().Value(source)), "")), "#")
			name := stem
			for n := 1; anchors[name]; n++ {
				name = fmt.Sprint(stem, "-", n)
			}
			anchors[name] = true
		}
		return ast.WalkContinue, nil
	}))
	return links, anchors
}
