package cli

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/kb"
)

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

// placeFlags names the command that takes the flags which would settle a finding, if this one lacks them.
func placeFlags(f *inspect.Finding, own *pflag.FlagSet) {
	var foreign []string
	for word := range strings.FieldsSeq(f.Settle) {
		word = strings.TrimRight(word, ".,;:)'")
		if name, isFlag := strings.CutPrefix(word, "--"); isFlag && own.Lookup(name) == nil {
			foreign = append(foreign, word)
		}
	}
	if foreign == nil {
		return
	}
	for _, subject := range subjects {
		if slices.ContainsFunc(subject.rules, func(rule inspect.Rule) bool { return rule.ID == f.Check }) {
			f.Settle += fmt.Sprintf(" 'fkinspect %s' takes %s.", subject.command, strings.Join(foreign, " and "))
		}
	}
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
