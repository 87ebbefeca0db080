package render

import (
	"github.com/jedib0t/go-pretty/v6/text"

	"example.com/fkinspect/kb"
)

// An Article is a row of a list of articles, or with Markdown the whole text.
type Article struct {
	*kb.Article
	Markdown string `json:"markdown,omitempty"`
}

// Listing returns the articles as rows.
func Listing(articles []*kb.Article) []Article {
	rows := make([]Article, len(articles))
	for i, article := range articles {
		rows[i].Article = article
	}
	return rows
}

// articles lists ids beside titles, under their categories.
func (p *page) articles(articles []Article) {
	width := 0
	for _, a := range articles {
		width = max(width, len(a.ID))
	}
	for i, a := range articles {
		if i == 0 || a.Category != articles[i-1].Category {
			p.heading(a.Category, text.FgCyan)
		}
		p.prose(text.Pad("  "+a.ID, width+4, ' '), a.Title)
	}
}
