package cli

import (
	"maps"
	"slices"
	"strconv"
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
	"example.com/fkinspect/kb"
)

// rules describes every check of every subject.
func rules() []inspect.Rule {
	return slices.Concat(
		txn.Checks.Rules(),
		job.Checks.Rules(),
		checkpoint.Checks.Rules(),
		mirror.Checks.Rules(),
		partitions.Checks.Rules(),
		watermark.Checks.Rules(),
	)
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

// advise gives each finding the cause and remedy from its article, and its next command.
func advise(findings []inspect.Finding, connection []string) error {
	advisers := map[string]*kb.Adviser{}
	for i := range findings {
		f := &findings[i]
		if advisers[f.Check] == nil {
			adviser, err := kb.NewAdviser(f.Article, f.Check)
			if err != nil {
				return err
			}
			advisers[f.Check] = adviser
		}
		advice, err := advisers[f.Check].Advise(namesOf(f))
		if err != nil {
			return err
		}
		f.Cause, f.Remedy = advice.Cause, advice.Remedy
		if len(f.Next) > 0 {
			f.NextCommand = commandOn(connection, f.Next)
		}
	}
	return nil
}

// commandOn words a command to paste, with the flags that reach Kafka if it reads Kafka.
func commandOn(connection, args []string) string {
	if args[0] == "job" || args[0] == "kb" {
		connection = nil
	}
	return render.CommandLine(slices.Concat([]string{"fkinspect"}, args, connection))
}

// namesOf returns what an article may quote: the subject's fields, under their
// JSON names, and the finding's own names.
func namesOf(f *inspect.Finding) map[string]string {
	s := f.Subject
	names := map[string]string{"transactional_id": s.TransactionalID, "prefix": s.Prefix, "group": s.Group, "topic": s.Topic}
	names["job"], names["operator"] = s.Job, s.Operator
	if s.Subtask != nil {
		names["subtask"] = strconv.Itoa(int(*s.Subtask))
	}
	if s.Partition != nil {
		names["partition"] = strconv.Itoa(int(*s.Partition))
	}
	if s.ProducerID != nil {
		names["producer_id"] = strconv.FormatInt(*s.ProducerID, 10)
	}
	maps.Copy(names, f.Names)
	return names
}
