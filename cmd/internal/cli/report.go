package cli

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/job"
	"example.com/fkinspect/inspect/mirror"
	"example.com/fkinspect/inspect/partitions"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/inspect/watermark"
)

// subjects lists the checks by the command that asks about them alone.
var subjects = []struct {
	command string
	rules   []inspect.Rule
}{
	{"txn", txn.Checks.Rules()},
	{"job", job.Checks.Rules()},
	{"checkpoint", checkpoint.Checks.Rules()},
	{"mirror", mirror.Checks.Rules()},
	{"partitions", partitions.Checks.Rules()},
	{"watermark", watermark.Checks.Rules()},
}

// rules describes every check of every subject.
func rules() (all []inspect.Rule) {
	for _, subject := range subjects {
		all = append(all, subject.rules...)
	}
	return all
}

// outputFlag chooses the format. Every command has it.
type outputFlag struct {
	format string
}

func (f *outputFlag) register(flags *pflag.FlagSet) {
	choiceVar(flags, &f.format, "output", "o", render.Formats(), "`FORMAT` of the report")
}

func (f *outputFlag) write(cmd *cobra.Command, doc *render.Document) error {
	doc.Command, doc.At = cmd.CommandPath(), time.Now()
	return render.Write(cmd.OutOrStdout(), f.format, doc)
}

// reportFlags are the flags of every command that has findings.
type reportFlags struct {
	outputFlag
	failOn  string
	ignore  []string
	excuses []inspect.Excuse
}

func (f *reportFlags) register(flags *pflag.FlagSet) {
	f.outputFlag.register(flags)
	f.registerPolicy(flags)
}

func (f *reportFlags) registerPolicy(flags *pflag.FlagSet) {
	choiceVar(flags, &f.failOn, "fail-on", "", []string{"warning", "critical", "never"}, "least `SEVERITY` that fails the run")
	flags.Var(repeatable(checkIDs(&f.ignore)), "ignore", "list the findings of this `CHECK`, but do not fail on them (repeatable)")
}

// checkIDs returns the setter of a flag that lists checks.
func checkIDs(target *[]string) func(string) error {
	return func(list string) error {
		var known []string
		for _, rule := range rules() {
			known = append(known, rule.ID)
		}
		for id := range strings.SplitSeq(list, ",") {
			if id = strings.TrimSpace(id); !slices.Contains(known, id) {
				return &inspect.UnknownNameError{Kind: "check", Name: id, Known: known}
			}
			*target = append(*target, id)
		}
		return nil
	}
}

func (f *reportFlags) policy() inspect.Policy {
	policy := inspect.Policy{Ignore: f.ignore, Excuses: f.excuses}
	if f.failOn != "never" {
		policy.FailOn = inspect.Severity(f.failOn)
	}
	return policy
}

var exitFor = map[inspect.Status]exitCode{
	inspect.Clean:      exitClean,
	inspect.Findings:   exitFindings,
	inspect.Incomplete: exitIncomplete,
}

// report applies the policy to the document's findings, adds the advice, writes
// it, and returns the exit code. Each next command gets the connection flags.
func (f *reportFlags) report(cmd *cobra.Command, doc *render.Document, connection []string) error {
	doc.Report = f.policy().Report(doc.Findings, doc.Gaps)
	if err := advise(doc.Findings, connection); err != nil {
		return err
	}
	if err := f.write(cmd, doc); err != nil {
		return err
	}
	return exitFor[doc.Status]
}
