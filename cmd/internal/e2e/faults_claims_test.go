package e2e

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/plan"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/inspect/watermark"
)

// claims lists all that a report states as known: its alarms, what it would write, and its rows.
func (r result) claims() []string {
	claims := map[string]bool{}
	claim := func(known bool, words ...any) {
		if known {
			claims[strings.TrimSpace(fmt.Sprintln(words...))] = true
		}
	}
	for _, f := range r.Findings {
		s := f.Subject
		if f.Check == "partition-blocked" { // it may name any of the transactions that block the group
			s = inspect.Subject{Group: s.Group}
		}
		claim(f.Fails, "alarm", f.Check, s.TransactionalID, s.Prefix, s.Group, value(s.ProducerID))
	}
	for _, a := range r.Actions {
		claim(a.Outcome == plan.Planned, "would", a.Verb, value(a.ProducerID))
	}
	for _, row := range r.Transactions {
		claim(row.Verdict != txn.Unverified, "producer", row.ProducerID, "is", row.Verdict)
	}
	for _, row := range r.Prefixes {
		claim(row.IDs > 0, "prefix", row.Prefix, "has", row.IDs)
	}
	for _, row := range r.Partitions {
		claim(row.Exactness == inspect.Exact, row.Group, "lags on", row.Partition, "by", value(row.Lag))
	}
	for _, row := range r.EventTime {
		claim(row.State != watermark.Unknown, row.Partition, "is", row.State)
	}
	for _, row := range r.Mirror {
		claim(row.Exactness == inspect.Exact, "the copy of", row.Partition, "lacks", value(row.Lag))
	}
	for _, row := range r.StartOffsets {
		claim(row.Exactness == inspect.Exact, "start", row.Partition, "at", value(row.TargetOffset))
	}
	if r.Checkpoint != nil {
		for _, t := range r.Checkpoint.Transactions {
			claim(t.Fate != checkpoint.Unread, t.ID, "is", t.Fate)
		}
	}
	claim(len(r.Matches) > 0 && r.answer() != "", "the dropped commit is", r.answer())
	return slices.Sorted(maps.Keys(claims))
}

func value[T any](p *T) any {
	if p == nil {
		return "-"
	}
	return *p
}

// deniesExistence matches the errors that make a claim about the cluster.
var deniesExistence = regexp.MustCompile(`there is no |has committed no|no topic`)

// honest says how a run under a fault misleads, given the runs that show the
// truth. There are two of those if the fault changed it. The run may know less
// than they do, but must then say so, and not exit 0.
func (r result) honest(truths ...result) error {
	if r.exit < 0 {
		return errors.New(r.stderr)
	}
	if r.exit == 2 {
		gone := slices.ContainsFunc(truths, func(truth result) bool { return truth.exit == 2 })
		switch {
		case r.stdout != "" || r.stderr == "":
			return errors.New("exit 2 needs an error, and no report")
		case deniesExistence.MatchString(r.stderr) && !gone:
			return errors.New("it says that something does not exist")
		}
		return nil
	}

	var possible []string
	certain := truths[0].claims()
	for _, truth := range truths {
		possible, certain = append(possible, truth.claims()...), without(certain, without(certain, truth.claims()))
	}
	wrong, missing := without(r.claims(), possible), without(certain, r.claims())
	switch {
	case len(wrong) > 0:
		return fmt.Errorf("it claims %q, and the truth is %q", wrong, possible)
	case len(missing) > 0 && (r.exit == 0 || len(r.Gaps) == 0):
		return fmt.Errorf("it exits %d with %d gaps, and lacks %q", r.exit, len(r.Gaps), missing)
	case len(r.Gaps) == 0 && !slices.ContainsFunc(truths, func(truth result) bool { return truth.exit == r.exit }):
		return fmt.Errorf("it exits %d without a gap", r.exit)
	case r.exit == 0 && len(r.Gaps) > 0 && len(r.Actions) == 0: // a plan weighs its gaps
		return errors.New("it exits 0 with a gap")
	}
	return nil
}

// whole says how a run falls short of the truth in any way.
func (r result) whole(truth result) error {
	if r.exit != truth.exit || len(r.Gaps) > 0 {
		return fmt.Errorf("it exits %d with %d gaps, and should exit %d with none", r.exit, len(r.Gaps), truth.exit)
	}
	return r.honest(truth)
}

// onTime is [result.whole], and compares the ages too. The truth must be recent.
func (r result) onTime(truth result) error {
	ages := r.ages()
	for what, age := range truth.ages() {
		if got, ok := ages[what]; !ok || (got-age).Abs() > clockFault/2 {
			return fmt.Errorf("%s is %s, and it says %s", what, age, got)
		}
	}
	return r.whole(truth)
}

var timeLeft = regexp.MustCompile(`, in (\w+)\.`)

// ages holds the figures of a report that are measured against a clock.
func (r result) ages() map[string]time.Duration {
	ages := map[string]time.Duration{}
	note := func(seconds *float64, what ...any) {
		if seconds != nil {
			ages[fmt.Sprint(what...)] = time.Duration(*seconds * float64(time.Second))
		}
	}
	for _, row := range r.Transactions {
		note(row.Age, "the age of producer ", row.ProducerID)
	}
	for _, row := range r.Partitions {
		note(row.LagSeconds, "the lag on ", row.Partition)
	}
	for _, row := range r.Mirror {
		note(row.LagSeconds, "the copy's lag on ", row.Partition)
	}
	for _, f := range r.of("checkpoint-owed") {
		ages["the time left"], _ = time.ParseDuration(timeLeft.FindStringSubmatch(f.Summary)[1])
	}
	return ages
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(some, s) })
}
