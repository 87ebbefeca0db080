package kb

import (
	"bytes"
	"fmt"
	"io"
	"slices"
)

// An Explainer finds the articles' signatures in logs. Its memory does not grow with them.
type Explainer struct {
	finder   *finder
	literals []literal
	probes   []*probe

	lines, entries int

	// What the current log has shown so far.
	source    string
	sawStarts bool
	starting  int // tasks
}

// A literal is a text to look for, and what to do on an entry that holds it.
type literal struct {
	probe    *probe // it is this signature's anchor
	rulesOut *probe // it is this signature's Unless
	starts   int    // it changes the number of starting tasks by this much
}

// A probe is a signature, and what has been seen of it.
type probe struct {
	Message
	article  *Article
	pattern  pattern
	ruledOut bool
	tried    int // the last entry that it was tried on
}

// NewExplainer prepares the signatures of the articles.
func NewExplainer(articles []*Article) (*Explainer, error) {
	e := &Explainer{literals: []literal{{starts: 1}, {starts: -1}}}
	texts := [][]byte{[]byte("DEPLOYING to INITIALIZING"), []byte("from INITIALIZING to")}
	for _, article := range articles {
		for _, s := range article.Logs {
			p := &probe{Message: Message{Signature: s}, article: article, pattern: newPattern(s.Text)}
			if len(p.pattern.anchor) < shortestLiteral || s.Unless != "" && len(s.Unless) < shortestLiteral {
				return nil, fmt.Errorf("article %s: signature %q needs %d literal bytes in a row", article.ID, s.Text, shortestLiteral)
			}
			if !slices.Contains(roles, s.Role) || !slices.Contains(severities, s.Severity) {
				return nil, fmt.Errorf("article %s: signature %q needs a role of %v and a severity of %v", article.ID, s.Text, roles, severities)
			}
			e.probes = append(e.probes, p)
			e.literals, texts = append(e.literals, literal{probe: p}), append(texts, p.pattern.anchor)
			if s.Unless != "" {
				e.literals, texts = append(e.literals, literal{rulesOut: p}), append(texts, []byte(s.Unless))
			}
		}
	}
	e.finder = newFinder(texts)
	return e, nil
}

// Read reads one log, whose name its matches will carry, and returns how many
// lines it read. What it found before an error is kept.
func (e *Explainer) Read(name string, log io.Reader) (lines int, err error) {
	text, err := decode(log)
	if err != nil {
		return 0, err
	}
	e.source, e.sawStarts, e.starting = name, false, 0
	for _, p := range e.probes {
		p.ruledOut = false
	}
	lines, err = scan(text, e.finder, e.judge)
	e.lines += lines
	return lines, err
}

// A sighting is a signature in an entry, and where in the entry it is.
type sighting struct {
	*probe
	at int
}

// judge counts an entry once for each article that it points to.
func (e *Explainer) judge(entry []byte, line int) {
	seen := e.sightings(entry)
	var exclusive string
	for _, s := range seen {
		if s.Exclusive && len(s.Text) > len(exclusive) {
			exclusive = s.Text
		}
	}
	seen = slices.DeleteFunc(seen, func(s sighting) bool { return exclusive != "" && s.Text != exclusive })
	slices.SortStableFunc(seen, func(a, b sighting) int { return compareSignatures(a.Signature, b.Signature) })

	for i, s := range seen {
		if slices.ContainsFunc(seen[:i], func(better sighting) bool { return better.article == s.article }) {
			continue
		}
		if s.Count++; s.Count == 1 {
			s.File, s.FirstLine, s.order = e.source, line+countLines(entry[:s.at]), e.entries
		}
		s.note(entry)
	}
}

func (e *Explainer) sightings(entry []byte) []sighting {
	e.entries++
	var seen []sighting
	for _, i := range e.finder.all(entry) {
		switch l := e.literals[i]; {
		case l.starts != 0:
			e.sawStarts, e.starting = e.sawStarts || l.starts > 0, max(0, e.starting+l.starts)
		case l.rulesOut != nil:
			l.rulesOut.ruledOut = true
		case l.probe.tried != e.entries:
			p := l.probe
			p.tried = e.entries
			if p.ruledOut || p.Restoring && e.sawStarts && e.starting == 0 || !bytes.Contains(entry, []byte(p.Near)) {
				continue
			}
			if at := p.pattern.index(entry); at >= 0 {
				seen = append(seen, sighting{p, at})
			}
		}
	}
	return seen
}
