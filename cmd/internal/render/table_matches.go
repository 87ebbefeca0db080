package render

import (
	"fmt"
	"slices"
	"strings"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/kb"
)

// A Match is an article that a log points to. Its place in the log and its
// subject are those of its first message.
type Match struct {
	Article   string           `json:"article"`
	Title     string           `json:"title"`
	Severity  inspect.Severity `json:"severity"`
	Role      kb.Role          `json:"role"`
	Count     int              `json:"count"`
	File      string           `json:"file"`
	FirstLine int              `json:"first_line"`
	inspect.Subject
	// TransactionalIDs holds those of all its messages.
	TransactionalIDs []string     `json:"transactional_ids,omitempty"`
	Messages         []kb.Message `json:"messages"`
	// Cluster says what the cluster had to add.
	Cluster string `json:"cluster,omitempty"`
	Remedy  string `json:"remedy"`
}

var roleNote = map[kb.Role]string{kb.Alternative: "  (also possible)", kb.Effect: "  (consequence)", kb.Routine: "  (routine)"}

func (p *page) matches(matches []Match) {
	for _, m := range matches {
		p.heading(strings.ToUpper(string(m.Severity))+"  "+m.Article+roleNote[m.Role], colourOf[m.Severity])
		p.paragraph(m.Title + ".")
		for i, message := range m.Messages {
			p.field("Log", fmt.Sprintf(`"%s", %s`, message.Text, whereSeen(message)))
			// Messages that mean the same say so once.
			if i == len(m.Messages)-1 || m.Messages[i+1].Means != message.Means {
				p.field("Means", message.Means)
			}
		}
		p.field("Whose", m.whose())
		p.field("Cluster", m.Cluster)
		if m.Severity != inspect.Info { // a note may need none
			p.field("Remedy", m.Remedy)
		}
		p.command("Read", CommandLine([]string{"fkinspect", "kb", "show", m.Article}))
	}
}

func whereSeen(m kb.Message) string {
	where := fmt.Sprintf("at %s:%d", m.File, m.FirstLine)
	if m.Count > 1 {
		where = inspect.Count(m.Count, "time") + ", first " + where
	}
	if m.RootException != "" {
		where += ", caused by " + m.RootException
	}
	return where
}

func (m Match) whose() string {
	var parts []string
	if m.TransactionalID != "" {
		parts = append(parts, "transactional id "+m.TransactionalID)
	}
	if m.Prefix != "" {
		parts = append(parts, "prefix "+m.Prefix)
	}
	if m.Subtask != nil {
		parts = append(parts, fmt.Sprint("subtask ", *m.Subtask))
	}
	if m.Topic != "" {
		parts = append(parts, "topic "+m.Topic)
	}
	whose := strings.Join(parts, ", ")
	others := slices.DeleteFunc(slices.Clone(m.TransactionalIDs), func(id string) bool { return id == m.TransactionalID })
	if len(others) > 0 {
		whose += "; also " + inspect.Some(others, topicsShown)
	}
	return whose
}
