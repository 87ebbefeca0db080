package cli

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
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
	flags.timeFlags.register(cmd.Flags(), kafkaObserve, kafkaTimeout)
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
