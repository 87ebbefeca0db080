package render

import (
	"fmt"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	mdtext "github.com/yuin/goldmark/text"
)

func newMarkdown() goldmark.Markdown { return goldmark.New(goldmark.WithExtensions(extension.Table)) }

func parseMarkdown(source []byte) ast.Node {
	return newMarkdown().Parser().Parse(mdtext.NewReader(source))
}

// FirstParagraph returns the first paragraph of some Markdown as prose that
// stands alone, without the colon that led to a snippet.
func FirstParagraph(markdown string) string {
	source := []byte(markdown)
	first := parseMarkdown(source).FirstChild()
	if first == nil {
		return ""
	}
	return strings.TrimRight(strings.ReplaceAll(inline(first, source), "`", ""), ":.") + "."
}

// markdown lays out an article.
func (p *page) markdown(article string) {
	source := []byte(article)
	for block := parseMarkdown(source).FirstChild(); block != nil; block = block.NextSibling() {
		if _, ok := block.(*ast.Heading); ok {
			p.heading(inline(block, source), text.FgCyan)
			continue
		}
		if _, afterHeading := block.PreviousSibling().(*ast.Heading); !afterHeading {
			p.section()
		}
		p.block(block, source, "  ")
	}
}

// block writes a block after lead, and indents its later lines as far.
func (p *page) block(block ast.Node, source []byte, lead string) {
	indent := strings.Repeat(" ", len(lead))
	switch block := block.(type) {
	case *ast.FencedCodeBlock:
		// Code is never wrapped, so that it can be pasted.
		for line := range strings.Lines(string(block.Lines().Value(source))) {
			p.WriteString(strings.TrimRight(indent+"  "+line, " \n") + "\n")
		}
	case *ast.List:
		for n, item := block.Start, block.FirstChild(); item != nil; n, item = n+1, item.NextSibling() {
			marker := "- "
			if block.IsOrdered() {
				marker = fmt.Sprintf("%d. ", n)
			}
			for child := item.FirstChild(); child != nil; child = child.NextSibling() {
				p.block(child, source, indent+marker)
				marker = strings.Repeat(" ", len(marker))
			}
		}
	case *extast.Table:
		// Cells hold sentences, which columns have no room for: each row becomes a list item.
		header := block.FirstChild()
		for row := header.NextSibling(); row != nil; row = row.NextSibling() {
			marker := "- "
			for name, cell := header.FirstChild(), row.FirstChild(); cell != nil; name, cell = name.NextSibling(), cell.NextSibling() {
				p.prose(indent+marker, strings.TrimPrefix(inline(name, source)+": "+inline(cell, source), ": "))
				marker = "    "
			}
		}
	default:
		p.prose(lead, inline(block, source))
	}
}

func (p *page) prose(lead, s string) {
	p.hang(lead, wrap(strings.Fields(s), pageWidth-len(lead)), "")
}

// inline returns a node's text. A link to an article is followed by that article's id.
func inline(node ast.Node, source []byte) string {
	var out strings.Builder
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		switch child := child.(type) {
		case *ast.Text:
			out.WriteString(strings.ReplaceAll(string(child.Value(source)), "\n", " "))
			if child.SoftLineBreak() {
				out.WriteByte(' ')
			}
		case *ast.CodeSpan:
			out.WriteString("`" + inline(child, source) + "`")
		case *ast.Link:
			out.WriteString(inline(child, source) + " [" + strings.TrimSuffix(string(child.Destination), ".md") + "]")
		default:
			out.WriteString(inline(child, source))
		}
	}
	return out.String()
}
