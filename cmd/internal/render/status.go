package render

import (
	"fmt"
	"io"
	"os"

	"github.com/jedib0t/go-pretty/v6/text"
	"golang.org/x/term"

	"example.com/fkinspect/inspect"
)

// A Status is a line of progress. It appears only on a terminal, and leaves nothing behind.
type Status struct {
	terminal io.Writer
	shown    int
}

// NewStatus returns a status line on w.
func NewStatus(w io.Writer) *Status {
	if !decorated(w) {
		w = io.Discard
	}
	return &Status{terminal: w}
}

// Show replaces the line.
func (s *Status) Show(line string) {
	s.Clear()
	line = plain(line)
	s.shown = text.StringWidth(line)
	_, _ = fmt.Fprint(s.terminal, line)
}

// ShowBar replaces the line with a progress bar for a count of things.
func (s *Status) ShowBar(done, total int64, thing string) {
	share := float64(done) / float64(max(1, total))
	s.Show(fmt.Sprintf("%s %3.0f%% of %s", bar(share), 100*share, inspect.Count(total, thing)))
}

// Clear removes the line.
func (s *Status) Clear() {
	if s.shown > 0 {
		_, _ = fmt.Fprintf(s.terminal, "\r%*s\r", s.shown, "")
	}
	s.shown = 0
}

// decorated reports whether colour and progress belong on w.
func decorated(w io.Writer) bool { return IsTerminal(w) && os.Getenv("NO_COLOR") == "" }

// IsTerminal reports whether a reader or a writer is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
