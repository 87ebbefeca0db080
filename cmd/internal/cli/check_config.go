package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/fkinspect/cmd/internal/flagfile"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/watermark"
)

// The keys of fkinspect.yaml. Users store the file, so a key is never removed
// and never changes its meaning, whatever becomes of its flag.
var (
	topKeys = flagfile.Keys{
		"bootstrap-server": flagfile.Joined, "command-config": flagfile.Path,
		"fail-on": flagfile.One, "observe": flagfile.One, "timeout": flagfile.One,
		"max-age": flagfile.One, "max-lag": flagfile.One, "discovery-interval": flagfile.One,
		"jobs": flagfile.Sections, "mirror": flagfile.Sections, "ignore": flagfile.Sections,
	}
	jobKeys = flagfile.Keys{
		"job": flagfile.One, "prefix": flagfile.Many, "group": flagfile.Many, "topic": flagfile.Many,
		"flink": flagfile.One, "flink-token-file": flagfile.Path, "flink-ca": flagfile.Path, "flink-cert": flagfile.Path, "flink-key": flagfile.Path,
		"idle-after": flagfile.One, "idleness": flagfile.One, "out-of-orderness": flagfile.One, "parallelism": flagfile.One, "time-field": flagfile.One,
	}
	mirrorKeys = flagfile.Keys{
		"target": flagfile.Joined, "target-command-config": flagfile.Path,
		"topic": flagfile.Many, "group": flagfile.Many, "max-lag": flagfile.One,
		"source-alias": flagfile.One, "replication-policy": flagfile.One, "separator": flagfile.One,
		"offsets-topic": flagfile.One, "status-topic": flagfile.One,
	}
	ignoreKeys = flagfile.Keys{
		"check": flagfile.Many, "prefix": flagfile.Many, "id": flagfile.Many, "group": flagfile.Many, "topic": flagfile.Many, "job": flagfile.Many,
		"reason": flagfile.One,
	}
)

// A jobConfig is one entry under jobs.
type jobConfig struct {
	// label names the entry in a gap.
	label            string
	flink            flinkFlags
	prefixes, groups []string
	source           watermark.Query
}

func (j *jobConfig) hasFlink() bool { return j.flink.config.URL != "" }

// configure applies a file. A flag that was given overrides its key.
func (c *checkRun) configure(cmd *cobra.Command, file *flagfile.Section) error {
	flags := cmd.Flags()
	sections, err := file.Apply(topKeys, flags)
	if err != nil {
		return err
	}
	for _, section := range sections["jobs"] {
		if err := c.addJob(section); err != nil {
			return err
		}
	}
	for _, section := range sections["mirror"] {
		if err := c.setMirror(section); err != nil {
			return err
		}
	}
	for _, section := range sections["ignore"] {
		if err := c.addExcuse(section); err != nil {
			return err
		}
	}
	if c.flinkObserve = c.observe; !flags.Changed("observe") {
		c.flinkObserve = flinkObserve
	}
	if !flags.Changed("timeout") && slices.ContainsFunc(c.jobs, (*jobConfig).hasFlink) {
		c.timeout += 2 * c.flinkObserve
	}
	return nil
}

func (c *checkRun) addJob(section *flagfile.Section) error {
	j, flags := &jobConfig{}, &pflag.FlagSet{}
	j.flink.register(flags, "")
	namesVar(flags, &j.prefixes, "prefix", "")
	namesVar(flags, &j.groups, "group", "")
	namesVar(flags, &j.source.Topics, "topic", "")
	registerSource(flags, &j.source)
	if _, err := section.Apply(jobKeys, flags); err != nil {
		return err
	}
	j.label = fmt.Sprintf("%s (%s)", strings.TrimSpace("job "+j.flink.job), section.Place())
	if err := c.validate(j, flags); err != nil {
		return section.Fault(err)
	}
	c.jobs = append(c.jobs, j)
	return nil
}

// validate refuses an entry in which a key would have no effect.
func (c *checkRun) validate(j *jobConfig, flags *pflag.FlagSet) error {
	for _, need := range [][]string{
		{"topic", "idleness", "out-of-orderness", "parallelism", "time-field"},
		{"flink", "flink-token-file", "flink-ca", "flink-cert", "flink-key"},
	} {
		if i := slices.IndexFunc(need, flags.Changed); i > 0 {
			return fmt.Errorf("%s needs the key %s beside it", need[i], need[0])
		}
	}
	if !slices.ContainsFunc([]string{"flink", "prefix", "group", "topic"}, flags.Changed) {
		return errors.New("a job needs one of flink, prefix, group and topic, or there is nothing to check")
	}
	if !j.hasFlink() {
		return nil
	}
	target, err := j.flink.open()
	if err != nil {
		return err
	}
	target.Close()
	for _, other := range c.jobs {
		if other.flink.config.URL == j.flink.config.URL && cmp.Or(other.flink.job, j.flink.job) == cmp.Or(j.flink.job, other.flink.job) {
			return fmt.Errorf("%s covers the same Flink job; give each entry its own key job", other.label)
		}
	}
	return nil
}

func (c *checkRun) addExcuse(section *flagfile.Section) error {
	var excuse inspect.Excuse
	flags := &pflag.FlagSet{}
	flags.Func("check", "", checkIDs(&excuse.Checks))
	namesVar(flags, &excuse.Prefixes, "prefix", "")
	namesVar(flags, &excuse.IDs, "id", "")
	namesVar(flags, &excuse.Groups, "group", "")
	namesVar(flags, &excuse.Topics, "topic", "")
	namesVar(flags, &excuse.Jobs, "job", "")
	flags.Func("reason", "", nonBlank(&excuse.Reason))
	switch _, err := section.Apply(ignoreKeys, flags); {
	case err != nil:
		return err
	case excuse.Reason == "":
		return section.Fault(errors.New("say why it is ignored, with the key reason"))
	case flags.NFlag() == 1:
		return section.Fault(errors.New("say what to ignore, with one of check, prefix, id, group, topic and job"))
	}
	c.excuses = append(c.excuses, excuse)
	return nil
}
