package cli

import (
	"bufio"
	"strings"

	"example.com/fkinspect/cmd/internal/render"
)

// confirm shows the plan and has the operator type its target. It returns why
// the plan must not go ahead, or "".
func (w *write) confirm() (objection string) {
	if w.yes {
		return ""
	}
	terminal := w.cmd.InOrStdin()
	if !render.IsTerminal(terminal) {
		return "There is no terminal to confirm it on. Review the plan with --dry-run, and then add --yes."
	}
	if err := render.Prompt(w.cmd.ErrOrStderr(), w.doc.Plan, w.doc.Findings); err != nil {
		return "The plan could not be shown: " + err.Error()
	}

	// A read from a terminal cannot be cancelled, so Ctrl-C leaves this one behind.
	answer := make(chan string, 1)
	go func() {
		line, err := bufio.NewReader(terminal).ReadString('\n')
		if err != nil {
			line = ""
		}
		answer <- line
	}()
	defer w.cmd.PrintErrln()
	select {
	case line := <-answer:
		if strings.TrimSpace(line) == strings.TrimSpace(w.doc.Plan.Answer) && line != "" {
			return ""
		}
	case <-w.cmd.Context().Done():
	}
	return "It was not confirmed."
}
