package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/kb"
)

// logs is what came of reading all the input.
type logs struct {
	matches []kb.Match
	lines   int
	gaps    []inspect.Gap
}

func readLogs(cmd *cobra.Command, files []string) (*logs, error) {
	articles, err := kb.All()
	if err != nil {
		return nil, err
	}
	explainer, err := kb.NewExplainer(articles)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		files = []string{"-"}
	}
	var read logs
	for _, name := range files {
		name, log, err := openLog(cmd, name)
		if err != nil {
			return nil, err
		}
		lines, err := explainer.Read(name, log)
		_ = log.Close() // it was only read
		switch read.lines += lines; {
		case err != nil && lines == 0:
			return nil, fmt.Errorf("cannot read %s: %w", name, err)
		case err != nil:
			detail := fmt.Sprintf("unreadable after line %d: %v", lines, err)
			read.gaps = append(read.gaps, inspect.Gap{Reason: inspect.Unsupported, Scope: name, Detail: detail})
		}
	}
	if read.lines == 0 {
		// A kubectl that failed must not pass for a clean log.
		return nil, errors.New("there is nothing to explain: the input is empty")
	}
	read.matches = explainer.Matches()
	return &read, nil
}

// openLog opens a file or standard input, and returns the name to show for it.
func openLog(cmd *cobra.Command, name string) (string, io.ReadCloser, error) {
	if name != "-" {
		file, err := os.Open(name)
		if err != nil && strings.ContainsAny(name, " \n") {
			err = fmt.Errorf("%w; to explain a pasted message, give it on standard input", err)
		}
		return name, file, err
	}
	if render.IsTerminal(cmd.InOrStdin()) {
		cmd.PrintErrln("Paste a log or a stack trace, then press Ctrl-D on a new line.")
	}
	return "stdin", io.NopCloser(cmd.InOrStdin()), nil
}
