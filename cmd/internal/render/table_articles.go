package render

import (
	"github.com/jedib0t/go-pretty/v6/text"

	"example.com/fkinspect/kb"
)

// An Article is a row of a list of articles, or with Markdown the whole text.
type Article struct {
	*kb.Article
	Rank     int    `json:"rank,omitempty"` // in a search, from 1
	Markdown string `json:"markdown,omitempty"`
}

// articles lists ids beside titles, under their categories unless they are ranked.
func (p *page) articles(articles []Article) {
	width := 0
	for _, a := range articles {
		width = max(width, len(a.ID))
	}
	for i, a := range articles {
		if a.Rank == 1 {
			p.section()
		} else if a.Rank == 0 && (i == 0 || a.Category != articles[i-1].Category) {
			p.heading(a.Category, text.FgCyan)
		}
		p.prose(text.Pad("  "+a.ID, width+4, ' '), a.Title)
	}
}

func (p *page) corrections(corrections []kb.Correction) {
	for _, c := range corrections {
		switch {
		case c.Deprecated:
			p.heading(c.Name+" is deprecated. Use "+c.Use+".", text.FgYellow)
		case c.Use == "":
			p.heading("There is no such key or metric: "+c.Name+". Nothing takes its place.", text.FgYellow)
		default:
			p.heading("There is no such key or metric: "+c.Name+". Use "+c.Use+".", text.FgYellow)
		}
	}
}
