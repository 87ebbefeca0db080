package checkpoint

import (
	"slices"
	"strconv"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

// Checks lists the checks of whether a cluster can honour a checkpoint.
var Checks = inspect.Checks[*Snapshot]{
	lostCheck,
	expiredCheck,
	offsetGoneCheck,
	owedCheck,
}

// eachWith returns a judge that words a finding for each transaction that has this fate.
func eachWith(fate Fate, word func(*Snapshot, Transaction, txn.Entry, *inspect.Finding)) func(*Snapshot) []inspect.Finding {
	return func(s *Snapshot) []inspect.Finding {
		var findings []inspect.Finding
		for _, t := range s.whose(fate) {
			f := inspect.Finding{
				Severity: inspect.Critical, Confidence: inspect.Confirmed,
				Subject: inspect.Subject{TransactionalID: t.ID, ProducerID: &t.ProducerID},
			}
			if name, ok := txn.ParseName(t.ID); ok {
				f.Subject.Prefix, f.Subject.Subtask, f.Problem = name.Prefix, &name.Subtask, name.Prefix
			}
			f.Note("promised epoch", strconv.Itoa(int(t.Epoch)))
			word(s, t, s.IDs[t.ID], &f)
			findings = append(findings, f)
		}
		return findings
	}
}

// Pools reports whether the sink with this prefix names its ids by POOLING.
func (c *Checkpoint) Pools(prefix string) bool { return slices.Contains(c.Pooling, prefix) }

// String names it in a sentence: "checkpoint 812".
func (c *Checkpoint) String() string {
	if c.Savepoint {
		return "savepoint " + strconv.FormatInt(c.ID, 10)
	}
	return "checkpoint " + strconv.FormatInt(c.ID, 10)
}
