package inspect

import "slices"

// An Excuse ignores the findings that match all of its lists. An empty list matches any.
type Excuse struct {
	Checks, Prefixes, IDs, Groups, Topics, Jobs []string
	Reason                                      string
}

func (e Excuse) covers(f *Finding) bool {
	among := func(names []string, name string) bool { return len(names) == 0 || slices.Contains(names, name) }
	s := f.Subject
	// A transaction on an excused topic is still trouble for the other topics that it blocks.
	elsewhere := slices.ContainsFunc(f.Blocked, func(b BlockedPartition) bool { return !among(e.Topics, b.Topic) })
	return among(e.Checks, f.Check) && among(e.Prefixes, s.Prefix) && among(e.IDs, s.TransactionalID) && among(e.Groups, s.Group) &&
		among(e.Topics, s.Topic) && !elsewhere && (among(e.Jobs, s.Job) || among(e.Jobs, s.JobID))
}
