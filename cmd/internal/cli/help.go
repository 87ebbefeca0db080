package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const helpWidth = 80

// sharedFlags are the flags that many commands have. Help lists them after a
// command's own, which are the ones that its reader is looking for.
var sharedFlags = []struct {
	title string
	names []string
}{
	{"Flink flags", []string{"flink", "job", "job-prefix", "flink-token-file", "flink-ca", "flink-cert", "flink-key"}},
	{"Connection flags", []string{"bootstrap-server", "command-config", "command-property", "verbose"}},
	{"Run flags", []string{"output", "fail-on", "ignore", "observe", "timeout"}},
}

// A flagSection is the flags under one heading of a command's help.
type flagSection struct {
	title string
	flags *pflag.FlagSet
}

// flagSections returns the sections that have flags, the command's own first.
func flagSections(cmd *cobra.Command) []flagSection {
	all := &pflag.FlagSet{}
	all.AddFlagSet(cmd.LocalFlags())
	all.AddFlagSet(cmd.InheritedFlags())

	sections, shared := []flagSection{{"Flags", &pflag.FlagSet{SortFlags: true}}}, map[string]bool{"help": true}
	for _, group := range sharedFlags {
		section := flagSection{group.title, &pflag.FlagSet{}}
		for _, name := range group.names {
			if flag := all.Lookup(name); flag != nil {
				section.flags.AddFlag(flag)
			}
			shared[name] = true
		}
		sections = append(sections, section)
	}
	all.VisitAll(func(flag *pflag.Flag) {
		if !shared[flag.Name] {
			sections[0].flags.AddFlag(flag)
		}
	})
	return slices.DeleteFunc(sections, func(s flagSection) bool { return !s.flags.HasFlags() })
}

// groupFlagsInHelp puts the sections in place of the two lists of flags in cobra's template.
func groupFlagsInHelp(root *cobra.Command) {
	before, rest, _ := strings.Cut(root.UsageTemplate(), "{{if .HasAvailableLocalFlags}}")
	const next = "{{if .HasHelpSubCommands}}"
	_, after, _ := strings.Cut(rest, next)
	root.SetUsageTemplate(before + "{{flagSections .}}" + next + after)
}

func init() {
	cobra.EnableCommandSorting = false
	cobra.AddTemplateFunc("flagSections", func(cmd *cobra.Command) string {
		var text strings.Builder
		for _, section := range flagSections(cmd) {
			text.WriteString("\n\n" + section.title + ":\n" + strings.TrimRight(section.flags.FlagUsagesWrapped(helpWidth), "\n"))
		}
		return text.String()
	})
}
