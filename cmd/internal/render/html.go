package render

import (
	"bytes"
	_ "embed"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/kb"
)

var (
	//go:embed report.html
	reportHTML string
	//go:embed report.css
	reportCSS string
)

var reportTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("report").Funcs(template.FuncMap{"plain": plain}).Parse(reportHTML))
})

// An htmlPage is what report.html shows. It has no script, and loads nothing.
type htmlPage struct {
	*Document
	CSS                  template.CSS
	Made, Answer, AsText string
	Stories              folded[htmlStory]
	Charts               []chart
	Reading              []htmlArticle
}

type htmlArticle struct {
	ID, Title string
	Body      template.HTML
}

func writeHTML(w io.Writer, doc *Document) (err error) {
	page := htmlPage{Document: doc, CSS: template.CSS(reportCSS), Answer: doc.answer(), AsText: doc.text(), Stories: htmlStories(doc), Charts: charts(doc)}
	if !doc.At.IsZero() {
		page.Made = inspect.Moment(doc.At)
	}
	if page.Reading, err = cited(doc); err != nil {
		return err
	}
	var out bytes.Buffer // the template writes a few bytes at a time
	if err := reportTemplate().Execute(&out, page); err != nil {
		return err
	}
	_, err = out.WriteTo(w)
	return err
}

// OnlyInText reports whether the document has an answer that the page does not draw.
func (p htmlPage) OnlyInText() bool {
	return p.Plan != nil || p.Checkpoint != nil || p.Recommended != nil || len(p.Matches)+len(p.Corrections)+len(p.StartOffsets) > 0 ||
		len(p.Prefixes) > 0 && len(p.Stories.First)+len(p.Charts) == 0
}

// Tone colours the answer by the worst that was found, whether or not that fails the run.
func (p htmlPage) Tone() string {
	switch {
	case len(p.Stories.First) > 0 && p.Stories.First[0].Worst.AtLeast(inspect.Warning):
		return string(p.Stories.First[0].Worst)
	case p.Status == inspect.Findings:
		return string(inspect.Critical)
	}
	return string(p.Status)
}

// cited returns the articles that the document names.
func cited(doc *Document) ([]htmlArticle, error) {
	ids := map[string]bool{}
	for _, f := range doc.Findings {
		ids[f.Article] = true
	}
	for _, m := range doc.Matches {
		ids[m.Article] = true
	}
	for _, a := range doc.Articles {
		ids[a.ID] = true
	}
	var articles []htmlArticle
	for _, id := range slices.Sorted(maps.Keys(ids)) {
		article, err := kb.Load(id)
		if err != nil {
			return nil, err
		}
		body, err := articleHTML([]byte(article.Body), ids)
		if err != nil {
			return nil, err
		}
		articles = append(articles, htmlArticle{ID: id, Title: article.Title, Body: body})
	}
	return articles, nil
}

// articleHTML leaves out the title. A link to an article that is not on the page becomes its id.
func articleHTML(source []byte, onPage map[string]bool) (template.HTML, error) {
	root := parseMarkdown(source)
	if title, ok := root.FirstChild().(*ast.Heading); ok && title.Level == 1 {
		root.RemoveChild(root, title)
	}
	var links []*ast.Link
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the visitor never fails
		if link, ok := node.(*ast.Link); ok && entering && bytes.HasSuffix(link.Destination, []byte(".md")) {
			links = append(links, link)
		}
		return ast.WalkContinue, nil
	})
	for _, link := range links {
		if id := strings.TrimSuffix(string(link.Destination), ".md"); onPage[id] {
			link.Destination = []byte("#kb-" + id)
		} else {
			link.Parent().ReplaceChild(link.Parent(), link, ast.NewString([]byte(inline(link, source)+" ["+id+"]")))
		}
	}
	var out strings.Builder
	err := newMarkdown().Renderer().Render(&out, source, root)
	return template.HTML(out.String()), err
}
