package render

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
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
	s.shown, _ = fmt.Fprint(s.terminal, plain(line))
}

// Clear removes the line.
func (s *Status) Clear() {
	if s.shown > 0 {
		_, _ = fmt.Fprintf(s.terminal, "\r%*s\r", s.shown, "")
	}
	s.shown = 0
}

// decorated reports whether colour and progress belong on w.
func decorated(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == ""
}
