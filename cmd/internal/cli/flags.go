package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/fkinspect/inspect"
)

// durationVar defines a flag for a duration that is not negative.
func durationVar(flags *pflag.FlagSet, target *time.Duration, name string, initial time.Duration, usage string) {
	*target = initial
	flags.Var((*duration)(target), name, usage)
}

type duration time.Duration

func (d *duration) Type() string { return "DURATION" }

func (d *duration) String() string {
	if *d == 0 {
		return "0"
	}
	return inspect.Span(time.Duration(*d))
}

func (d *duration) Set(text string) error {
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed < 0 {
		return errors.New("write a duration with its unit, such as 90s, 5m or 2h")
	}
	*d = duration(parsed)
	return nil
}

// choiceVar defines a flag that takes one of a few words. The first is its default.
func choiceVar(flags *pflag.FlagSet, target *string, name, shorthand string, choices []string, usage string) {
	*target = choices[0]
	flags.VarP(choice{target, choices}, name, shorthand, usage+": "+strings.Join(choices, ", "))
}

type choice struct {
	target  *string
	choices []string
}

func (c choice) Type() string   { return "WORD" }
func (c choice) String() string { return *c.target }

func (c choice) Set(text string) error {
	text = strings.ToLower(text)
	if !slices.Contains(c.choices, text) {
		return fmt.Errorf("choose one of %s", strings.Join(c.choices, ", "))
	}
	*c.target = text
	return nil
}

// nameVar defines a flag that takes one name. A different second one is refused,
// as dropping either could aim a write at the wrong thing.
func nameVar(flags *pflag.FlagSet, target *string, name, usage string) {
	flags.Var((*oneName)(target), name, usage)
}

type oneName string

func (n *oneName) Type() string   { return "NAME" }
func (n *oneName) String() string { return string(*n) }

func (n *oneName) Set(text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return errors.New("it is empty")
	case *n != "" && string(*n) != text: // completion parses the flags twice
		return errors.New("it can be given only once")
	}
	*n = oneName(text)
	return nil
}

// namesVar defines a flag that repeats. An empty name is refused, since it is
// usually a variable that a pipeline forgot to set.
func namesVar(flags *pflag.FlagSet, target *[]string, name, usage string) {
	flags.Var(repeatable(func(text string) error {
		if strings.TrimSpace(text) == "" {
			return errors.New("the name is empty")
		}
		*target = append(*target, text)
		return nil
	}), name, usage+" (repeatable)")
}

// repeatable is the setter of a flag that completion goes on offering once it is given.
type repeatable func(string) error

func (r repeatable) Type() string          { return "stringArray" }
func (r repeatable) String() string        { return "" }
func (r repeatable) Set(text string) error { return r(text) }

// takes requires between least and most arguments. Cobra's own checks would call
// a stray one an unknown command, and not say what is missing.
func takes(least, most int, hint string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("%s; see '%s --help'", hint, cmd.CommandPath())
		}
		return nil
	}
}

// nonBlank refuses an empty value, which is usually a variable that a pipeline forgot to set.
func nonBlank(target *string) func(string) error {
	return func(text string) error {
		if *target = strings.TrimSpace(text); *target == "" {
			return errors.New("it is empty")
		}
		return nil
	}
}
