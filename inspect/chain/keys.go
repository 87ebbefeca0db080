package chain

import (
	"slices"

	"example.com/fkinspect/inspect"
)

// A key is something that a cause and its effect both name.
type key struct {
	name, within string
	number       int64
}

// A namer returns the keys of a finding.
type namer func(*inspect.Finding) []key

func named(name, within string) []key {
	if name == "" {
		return nil
	}
	return []key{{name: name, within: within}}
}

func job(f *inspect.Finding) []key      { return named(f.Subject.JobID, "") }
func operator(f *inspect.Finding) []key { return named(f.Subject.Operator, f.Subject.JobID) }

// flow is the mirror from one cluster.
func flow(f *inspect.Finding) []key { return named(f.Names["alias"], "") }

func producer(f *inspect.Finding) []key {
	if f.Subject.ProducerID == nil {
		return nil
	}
	return []key{{number: *f.Subject.ProducerID}}
}

func partition(f *inspect.Finding) []key {
	if f.Subject.Partition == nil {
		return nil
	}
	return []key{{name: f.Subject.Topic, number: int64(*f.Subject.Partition)}}
}

// position is a partition as one group reads it.
func position(f *inspect.Finding) []key {
	keys := partition(f)
	for i := range keys {
		keys[i].within = f.Subject.Group
	}
	return keys
}

func blocked(f *inspect.Finding) (keys []key) {
	for _, b := range f.Blocked {
		keys = append(keys, key{name: b.Topic, number: int64(b.Number)})
	}
	return keys
}

// usersOf returns a namer of the jobs that match a finding's subject.
func usersOf(jobs []Job, uses func(Job, inspect.Subject) bool) namer {
	return func(f *inspect.Finding) []key {
		keys := job(f)
		for _, j := range jobs {
			if f.Subject.JobID == "" && uses(j, f.Subject) {
				keys = append(keys, named(j.ID, "")...)
			}
		}
		return keys
	}
}

func writes(j Job, s inspect.Subject) bool { return slices.Contains(j.Prefixes, s.Prefix) }

func reads(j Job, s inspect.Subject) bool {
	if s.Group != "" {
		return slices.Contains(j.Groups, s.Group)
	}
	return slices.Contains(j.Topics, s.Topic)
}

// when narrows a namer to the findings that meet a condition.
func (n namer) when(met func(*inspect.Finding) bool) namer {
	return func(f *inspect.Finding) []key {
		if !met(f) {
			return nil
		}
		return n(f)
	}
}

// harmful leaves out notes, such as a failover that is over or skew that overloads nothing.
func harmful(f *inspect.Finding) bool { return f.Severity.AtLeast(inspect.Warning) }

func slowIn(phases ...string) func(*inspect.Finding) bool {
	return func(f *inspect.Finding) bool { return slices.Contains(phases, f.Names["phase"]) }
}

func marked(name string, want bool) func(*inspect.Finding) bool {
	return func(f *inspect.Finding) bool { return (f.Names[name] != "") == want }
}
