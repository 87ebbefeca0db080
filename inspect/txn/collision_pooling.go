package txn

import "slices"

func (found *signs) findTaken(open []reading, later Sample) {
	for _, older := range open {
		for _, newer := range open {
			now, read := later.IDs[newer.ID]
			switch {
			case !read || !newer.Start.After(older.Start) || !later.IDs[older.ID].Same(older.Entry):
			case now.Start.Equal(newer.Start):
				found.add(crowded, newer.Entry, "%s and %s stayed open together", older.ID, newer.ID)
			default:
				found.add(taken, newer.Entry, "%s was taken over while the older %s stayed open", newer.ID, older.ID)
			}
		}
	}
}

func (found *signs) findUnsteady(l lane) {
	var aborts, commits []Entry
	for _, id := range l {
		for _, entry := range id.seen[1:] {
			if entry.State.aborted() {
				aborts = append(aborts, entry)
				found.add(broken, entry, "%s was aborted", entry.ID)
			} else if entry.State.Committed() {
				commits = append(commits, entry)
			}
		}
	}
	for _, c := range commits {
		before := slices.ContainsFunc(aborts, func(a Entry) bool { return a.Start.Before(c.Start) })
		if after := slices.IndexFunc(aborts, func(a Entry) bool { return a.Start.After(c.Start) }); before && after >= 0 {
			found.add(unsteady, aborts[after], "transactions were aborted both before and after %s was committed", c.ID)
		}
	}
}
