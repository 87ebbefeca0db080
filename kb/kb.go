// Package kb is the knowledge base: Markdown articles, embedded in the binary,
// that give each finding its cause and remedy. It also searches them, and finds
// their signatures in logs.
package kb

import (
	"embed"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

//go:embed articles/*.md
var files embed.FS

// An Article explains one problem. Its id is its file's name, and the other
// fields but the body are its front matter.
type Article struct {
	ID       string `yaml:"-" json:"id"`
	Title    string `yaml:"title" json:"title"`
	Category string `yaml:"category" json:"category"`
	// Keywords are the words that people use for the problem and the title lacks.
	Keywords []string `yaml:"keywords" json:"-"`
	// Invented maps each setting or metric that circulates but does not exist
	// to the real one, or to "" if there is none.
	Invented map[string]string `yaml:"invented" json:"-"`
	// Renamed maps each deprecated key to the current one.
	Renamed map[string]string `yaml:"renamed" json:"-"`
	// Logs holds the messages that point to this article.
	Logs []Signature `yaml:"logs" json:"-"`
	// Checks holds the advice for each check that names this article.
	Checks map[string]Advice `yaml:"checks" json:"-"`
	Body   string            `yaml:"-" json:"-"`
}

// Section returns the Markdown under a second-level heading.
func (a *Article) Section(heading string) string {
	_, rest, _ := strings.Cut(a.Body, "\n## "+heading+"\n")
	section, _, _ := strings.Cut(rest, "\n## ")
	return strings.TrimSpace(section)
}

// Load reads one article.
func Load(id string) (*Article, error) {
	source, err := files.ReadFile("articles/" + id + ".md")
	if err != nil {
		return nil, fmt.Errorf("article %s: %w", id, err)
	}
	frontMatter, body, _ := strings.Cut(string(source), "\n---\n")
	article := &Article{ID: id, Body: strings.TrimSpace(body)}
	decoder := yaml.NewDecoder(strings.NewReader(frontMatter))
	decoder.KnownFields(true)
	if err := decoder.Decode(article); err != nil {
		return nil, fmt.Errorf("article %s: %w", id, err)
	}
	return article, nil
}

// IDs lists the articles without reading them.
func IDs() []string {
	entries, _ := files.ReadDir("articles") // it is embedded, so it is there
	ids := make([]string, len(entries))
	for i, entry := range entries {
		ids[i] = strings.TrimSuffix(entry.Name(), ".md")
	}
	return ids
}

// All reads every article.
func All() ([]*Article, error) {
	var articles []*Article
	for _, id := range IDs() {
		article, err := Load(id)
		if err != nil {
			return nil, err
		}
		articles = append(articles, article)
	}
	return articles, nil
}
