// Package kb is the knowledge base: Markdown articles, embedded in the binary,
// that give each finding its cause and remedy.
package kb

import (
	"embed"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

//go:embed articles/*.md
var files embed.FS

// An Article explains one problem. Its id is its file's name.
type Article struct {
	ID       string `yaml:"-"`
	Title    string `yaml:"title"`
	Category string `yaml:"category"`
	// Checks holds the advice for each check that names this article.
	Checks map[string]Advice `yaml:"checks"`
	Body   string            `yaml:"-"`
}

// Load reads one article.
func Load(id string) (*Article, error) {
	source, err := files.ReadFile("articles/" + id + ".md")
	if err != nil {
		return nil, fmt.Errorf("article %s: %w", id, err)
	}
	frontMatter, body, _ := strings.Cut(string(source), "\n---\n")
	article := &Article{ID: id, Body: strings.TrimSpace(body)}
	if err := yaml.Unmarshal([]byte(frontMatter), article); err != nil {
		return nil, fmt.Errorf("article %s: %w", id, err)
	}
	return article, nil
}
