package inspect

import "slices"

// A Rule describes a check to the people who read its findings.
type Rule struct {
	ID      string // such as "txn-zombie"; scripts rely on it
	Article string // the id of the knowledge base article that explains it
	Finds   string // one line for the reference of checks
}

// A Check judges a snapshot of type S. Judge is pure: it reads neither the
// network nor the clock.
type Check[S any] struct {
	Rule
	Judge func(S) []Finding
}

// Checks is the list of a subject's checks.
type Checks[S any] []Check[S]

// Run judges the snapshot with every check, and marks each finding with the
// check that made it.
func (checks Checks[S]) Run(snapshot S) []Finding {
	found := make([][]Finding, len(checks))
	for i, check := range checks {
		found[i] = check.Judge(snapshot)
		for j := range found[i] {
			found[i][j].Check, found[i][j].Article = check.ID, check.Article
		}
	}
	return slices.Concat(found...)
}

// Rules describes the checks.
func (checks Checks[S]) Rules() []Rule {
	rules := make([]Rule, len(checks))
	for i, check := range checks {
		rules[i] = check.Rule
	}
	return rules
}
