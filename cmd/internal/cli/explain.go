package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/kb"
)

func newExplainCommand() *cobra.Command {
	var flags explainFlags
	cmd := &cobra.Command{
		Use:   "explain [FILE...]",
		Short: "Say what a log or a stack trace means",
		Long: `Find the known problems in logs of Flink or Kafka, or in a pasted stack trace,
with root causes first. Logs may be gzipped, and in any layout. With no file, or
with -, it reads standard input.

Given a cluster, it looks up what a log cannot tell: whether a dropped commit
lost records, and whether a timeout or a second job fenced a sink.

The exit code is 1 with matches, and 0 with none.`,
		Example: `  fkinspect explain jobmanager.log taskmanager.log.gz
  kubectl logs orders-taskmanager-1-3 | fkinspect explain -b broker:9092`,
		RunE: flags.explain,

		ValidArgsFunction: completeFiles,
	}
	namesVar(cmd.Flags(), &flags.topics, "topic", "a `TOPIC` that the sink writes, if the log does not name it")
	flags.connectionFlags.register(cmd)
	flags.timeFlags.register(cmd.Flags(), 5*time.Second, 30*time.Second)
	flags.outputFlag.register(cmd.Flags())
	choiceVar(cmd.Flags(), &flags.failOn, "fail-on", "", []string{"info", "warning", "critical", "never"}, "least `SEVERITY` that fails the run")
	return cmd
}

type explainFlags struct {
	clusterFlags
	topics []string
}

func (f *explainFlags) explain(cmd *cobra.Command, files []string) error {
	logs, err := unlessInterrupted(cmd.Context(), func() (*logs, error) { return readLogs(cmd, files) })
	if errors.Is(err, os.ErrNotExist) && len(f.typed.overrides) > 0 {
		// The name may be the end of a secret that lacks its quotes.
		return errors.New("a log file does not exist; also write each property as one word, -X 'key=value'")
	} else if err != nil {
		return err
	}
	doc := &render.Document{Report: inspect.Report{Gaps: logs.gaps}, Matches: []render.Match{}}
	for _, match := range logs.matches {
		doc.Matches = append(doc.Matches, matchRow(match))
	}
	doc.Conclusion = explanation(doc.Matches, logs.lines)
	if err := f.askCluster(cmd, doc); err != nil {
		return err
	}
	doc.Report = f.policy().Report(nil, doc.Gaps)
	if slices.ContainsFunc(doc.Matches, func(m render.Match) bool { return f.policy().Fails(inspect.Finding{Severity: m.Severity}) }) {
		doc.Status = inspect.Findings
	}
	if err := f.write(cmd, doc); err != nil {
		return err
	}
	return exitFor[doc.Status]
}

// unlessInterrupted lets Ctrl-C end work that waits on a terminal or a pipe.
func unlessInterrupted[T any](ctx context.Context, work func() (*T, error)) (*T, error) {
	var result *T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return nil, errors.New("interrupted")
	}
}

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
	if in, ok := cmd.InOrStdin().(*os.File); ok && term.IsTerminal(int(in.Fd())) {
		cmd.PrintErrln("Paste a log or a stack trace, then press Ctrl-D on a new line.")
	}
	return "stdin", io.NopCloser(cmd.InOrStdin()), nil
}
