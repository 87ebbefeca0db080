// Package cli is fkinspect's command line. Each command collects a snapshot,
// has it judged, and hands the report to a renderer.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/fkinspect/cmd/internal/render"
)

// Streams are the standard streams of a run.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// An exitCode ends a command that has already said all there is to say.
type exitCode int

const (
	exitClean      exitCode = 0
	exitFindings   exitCode = 1 // or a write was refused
	exitError      exitCode = 2 // bad usage, or nothing could be inspected
	exitIncomplete exitCode = 3 // or the outcome of a write is unknown
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// Run runs one command line and returns its exit code.
func Run(ctx context.Context, args []string, streams Streams) int {
	root := newRoot()
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		completeFlags(root) // only then, as cobra never forgets them
	}
	root.SetArgs(append([]string{}, args...)) // cobra reads os.Args in place of nil
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)

	err := root.ExecuteContext(ctx)
	if code, ok := errors.AsType[exitCode](err); ok || err == nil {
		return int(code)
	}
	render.Error(streams.Err, err)
	return int(exitError)
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "fkinspect",
		Short: "Find what blocks Apache Flink jobs on Kafka",
		Long: `fkinspect finds what blocks Apache Flink jobs on Kafka, says whose it is, and
gives the cause and the next command to run.

Exit codes: 0 clean, 1 findings, 2 bad usage or nothing could be inspected,
3 no findings but something could not be read.`,
		Example: `  fkinspect demo
  fkinspect check -b broker:9092
  fkinspect txn -b broker:9092 --prefix orders-prod --topic orders`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() != "" {
			err = errors.New("unknown flag: -" + unknown.GetSpecifiedName()) // pflag would quote the rest of -Xpassword=...
		}
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	addGroup(root, "Check everything", newCheckCommand(), newServeCommand(), newDemoCommand())
	addGroup(root, "Ask one question",
		newTxnCommand(), newPartitionsCommand(), newWatermarkCommand(), newJobCommand(), newCheckpointCommand(), newMirrorCommand())
	addGroup(root, "Look up a cause", newExplainCommand(), newKBCommand())
	addGroup(root, "Change the cluster", newAbortCommand(), newCommitCommand())
	groupFlagsInHelp(root)
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// release is set by the linker, for builds that Go cannot stamp from a module or a clone.
var release string

func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = &debug.BuildInfo{}
	}
	return cmp.Or(release, info.Main.Version, "(devel)")
}

var errInterrupted = errors.New("interrupted")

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
		return nil, errInterrupted
	}
}
