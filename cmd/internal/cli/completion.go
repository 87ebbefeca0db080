package cli

import (
	"context"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/fkinspect/kafkax"
	"example.com/fkinspect/kb"
)

// completionTimeout bounds a press of Tab, during which the shell takes no input.
const completionTimeout = 2 * time.Second

type lister func(*kafkax.Cluster, context.Context) ([]string, error)

// clusterNames holds, by flag, how to list the names that it takes.
var clusterNames = map[string]lister{
	"topic":      (*kafkax.Cluster).TopicNames,
	"group":      (*kafkax.Cluster).GroupNames,
	"prefix":     (*kafkax.Cluster).Prefixes,
	"job-prefix": (*kafkax.Cluster).Prefixes,
	"id":         (*kafkax.Cluster).OpenIDs,
}

// plainName matches what no shell would interpret. Anyone can name a group, and
// what is completed lands on the operator's command line.
var plainName = regexp.MustCompile(`^\w[\w.@:/+-]*$`)

// completeFlags has the flags of a command, and of those below it, complete what they take.
func completeFlags(cmd *cobra.Command) {
	cmd.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if completer := completerOf(flag); completer != nil {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, completer) // the flag exists, and has none yet
		}
	})
	for _, sub := range cmd.Commands() {
		completeFlags(sub)
	}
}

func completerOf(flag *pflag.Flag) cobra.CompletionFunc {
	words, isChoice := flag.Value.(choice)
	switch takes, _ := pflag.UnquoteUsage(flag); {
	case isChoice:
		return cobra.FixedCompletions(words.choices, cobra.ShellCompDirectiveNoFileComp)
	case clusterNames[flag.Name] != nil:
		return clusterNames[flag.Name].complete
	case takes == "CHECK":
		return completeChecks
	case takes == "FILE", takes == "PATH":
		return completeFiles
	}
	return nil
}

// complete asks the cluster that the command line names so far.
func (list lister) complete(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	flags := connectionFlags{typed: endpoint{
		bootstrap: cmd.Flag("bootstrap-server").Value.String(),
		file:      cmd.Flag("command-config").Value.String(),
		overrides: cmd.Flag("command-property").Value.(pflag.SliceValue).GetSlice(),
	}}
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	names, err := unlessInterrupted(ctx, func() (*[]string, error) { // reading the properties may block too
		cluster, err := flags.connect(ctx, 3*completionTimeout, io.Discard) // so that one request may take all the time
		if err != nil {
			return nil, err
		}
		defer cluster.Close()
		names, err := list(cluster, ctx)
		return &names, err
	})
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return offer(slices.DeleteFunc(*names, func(name string) bool { return !plainName.MatchString(name) }), typed)
}

func completeFiles(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveDefault
}

func completeChecks(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var checks []string
	for _, rule := range rules() {
		checks = append(checks, cobra.CompletionWithDesc(rule.ID, rule.Finds))
	}
	return offer(checks, typed)
}

func completeArticles(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ids := kb.IDs()
	for _, rule := range rules() {
		ids = append(ids, rule.ID)
	}
	return offer(ids, typed)
}

// offer returns the words that begin with what is typed.
func offer(words []string, typed string) ([]string, cobra.ShellCompDirective) {
	words = slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, typed) })
	slices.Sort(words)
	return slices.Compact(words), cobra.ShellCompDirectiveNoFileComp
}
