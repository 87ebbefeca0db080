package render

import (
	"fmt"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/watermark"
)

const millisecondLayout = "2006-01-02T15:04:05.000Z07:00"

func (p *page) watermark(doc *Document) {
	w := doc.Watermark
	if w == nil || len(doc.EventTime) == 0 {
		return
	}
	p.heading("EVENT TIME  by " + w.Clock)
	p.timeline(doc.EventTime, w.HeldBy)
	p.section()
	p.paragraph(predicted(w))
	p.sample(doc.Sample)
	p.recommended(doc.Recommended)
}

func predicted(w *watermark.Prediction) string {
	subject := "A job that has read everything"
	if w.Group != "" {
		subject = "At its last commit, group " + w.Group
	}
	switch {
	case w.Exactness == inspect.Unknown:
		return "The watermark is unknown."
	case w.HeldBy == nil:
		return subject + " would have no watermark, because a subtask has no partition."
	case w.Time == nil:
		return fmt.Sprintf("%s would have no watermark, because %s has no event time.", subject, w.HeldBy)
	}
	at := w.Time.Format(millisecondLayout)
	if w.Exactness == inspect.AtMost {
		at += " or earlier"
	}
	return fmt.Sprintf("%s would have its watermark at %s, with a bound of %s. %s holds it, %s behind the newest partition.",
		subject, at, spanOf(w.OutOfOrderness), w.HeldBy, spanOf(*w.HeldBack))
}

func (p *page) sample(s *watermark.Summary) {
	if s.Records == 0 {
		return
	}
	p.heading("SAMPLE  " + inspect.Count(s.Records, "record"))
	var lines [][]string
	for i, row := range []*watermark.Percentiles{s.Disorder, s.Gaps} {
		if row != nil {
			name := [...]string{"out of order by", "gaps in event time"}[i]
			lines = append(lines, []string{name, spanOf(row.P50), spanOf(row.P99), spanOf(row.P999), spanOf(row.Max)})
		}
	}
	if len(lines) > 0 {
		p.grid([]string{"WITHIN A PARTITION", "MEDIAN", "P99", "P99.9", "MAX"}, lines)
	}
	if s.Tombstones > 0 {
		p.paragraph("It holds " + inspect.Count(s.Tombstones, "tombstone") + ".")
	}
	if s.Unreadable > 0 {
		p.paragraph("Event time was unreadable in " + s.Why + ".")
	}
}

func (p *page) recommended(s *watermark.Settings) {
	if s == nil {
		return
	}
	p.heading("RECOMMENDED", text.FgGreen)
	late := "no sampled record"
	if s.Late > 0 {
		late = "at most " + inspect.Count(s.Late, "sampled record")
	}
	p.paragraph(strings.Join(append([]string{fmt.Sprintf("With a bound of %s, %s would be late.", spanOf(s.OutOfOrderness), late)}, s.Caveats...), " "))
	for _, snippet := range []struct{ label, code string }{{"DataStream:", s.Java}, {"SQL:", s.SQL}} {
		p.snippet(snippet.label, snippet.code)
	}
}

// snippet writes code under a label. It is never wrapped, so that it can be pasted.
func (p *page) snippet(label, code string) {
	p.section()
	p.paragraph(label)
	for line := range strings.SplitSeq(code, "\n") {
		p.WriteString("    " + plain(line) + "\n")
	}
}
