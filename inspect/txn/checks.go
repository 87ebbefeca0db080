package txn

import (
	"slices"

	"example.com/fkinspect/inspect"
)

// Checks lists every check of transactions and prefixes.
var Checks = inspect.Checks[*Assessment]{
	collisionCheck,
	hangingCheck,
	stuckCheck,
	zombieCheck,
	overdueCheck,
	expiringCheck,
	timedOutCheck,
	inUseCheck,
	restartLoopCheck,
	unknownCheck,
	nestedCheck,
	defaultCheck,
	idGrowthCheck,
	overLimitCheck,
	tooShortCheck,
}

// eachTransaction returns a judge that words a finding for each transaction that matches.
func eachTransaction(matches func(*Transaction) bool, word func(*Assessment, *Transaction, *inspect.Finding)) func(*Assessment) []inspect.Finding {
	return func(a *Assessment) []inspect.Finding {
		var findings []inspect.Finding
		for _, t := range a.Transactions {
			if !matches(t) {
				continue
			}
			f := a.findingOn(t.ID, t.ProducerID, t.writers())
			f.Confidence, f.Problem = t.Confidence, t.Name.Prefix
			if t.Sink == nil && f.Subject.Topic != "" {
				f.Problem = "topic " + f.Subject.Topic
			}
			f.Note("state", string(t.State))
			f.Note("began", inspect.Moment(t.Start))
			word(a, t, &f)
			if a.MaxAge > 0 && f.Next != nil && f.Next[0] != "job" {
				f.Next = append(f.Next, "--max-age", inspect.SpanFlag(a.MaxAge))
			}
			findings = append(findings, f)
		}
		return findings
	}
}

func hasVerdict(v Verdict) func(*Transaction) bool {
	return func(t *Transaction) bool { return t.Verdict == v }
}

// findingOn starts a finding that says whose a transaction is, and whom it blocks.
func (a *Assessment) findingOn(id string, producerID int64, writers []Writer) inspect.Finding {
	f := inspect.Finding{Subject: inspect.Subject{TransactionalID: id, ProducerID: &producerID}}
	if name, ok := ParseName(id); ok {
		f.Subject.Prefix, f.Subject.Subtask = name.Prefix, &name.Subtask
		a.Sinks[name.Prefix].nameJob(&f)
	}
	for _, w := range writers {
		blocked := inspect.BlockedPartition{Partition: w.Partition}
		if bounds, read := a.Bounds[w.Partition]; read {
			blocked.Withheld = new(bounds.Withheld())
		}
		f.Blocked = append(f.Blocked, blocked)

		if f.Subject.Partition == nil && (len(a.Topics) == 0 || slices.Contains(a.Topics, w.Partition.Topic)) {
			f.Subject.Topic, f.Subject.Partition = w.Partition.Topic, &w.Partition.Number
		}
	}
	f.BlockedGroups = a.BlockedGroups(writers)
	return f
}

// ageSeverity is harm once the transaction is old enough to fail a run, and info before.
func (t *Transaction) ageSeverity(harm inspect.Severity) inspect.Severity {
	if t.Age >= t.FailAfter {
		return harm
	}
	return inspect.Info
}

// noteInterval adds the checkpoint interval that ages were judged by. The sink may be nil.
func (s *Sink) noteInterval(f *inspect.Finding) {
	if s != nil && s.Interval > 0 {
		f.Note("checkpoint interval", "about "+inspect.Span(s.Interval))
	}
}

// noteTopics adds the topics that the sink was seen to write, which tell whose it is.
func (s *Sink) noteTopics(f *inspect.Finding) {
	if topics := s.topics(); len(topics) > 0 {
		f.Note("topics", inspect.Some(topics, 4))
	}
}

// lookAgain returns the command that watches the finding's topic for longer.
func lookAgain(f *inspect.Finding) []string {
	args := []string{"txn", "--observe", "1m"}
	if f.Subject.Topic != "" {
		args = append(args, "--topic", f.Subject.Topic)
	}
	return args
}
