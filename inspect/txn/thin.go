package txn

// Thin drops the ids deep inside a run of Empty ones of one epoch. A job without
// input leaves millions. A writer is at an end of such a run, and a restart
// breaks it in two, so nothing is lost and later samples stay small.
func (s Sample) Thin() {
	empty := map[string]Entry{}
	for id, entry := range s.IDs {
		if entry.State == Empty {
			empty[id] = entry
		}
	}
	var inner []string
	for _, sink := range sinks(histories([]Sample{{IDs: empty}}, nil)) {
		for _, l := range sink.subtasks {
			run := 0 // how many ids before this one are like it
			for i, id := range l {
				if run++; i == 0 || !continuesTrail(l[i-1], id) {
					run = 0
				}
				if run >= 2*intervalIDs {
					inner = append(inner, l[i-intervalIDs].last.ID)
				}
			}
		}
	}
	for _, id := range inner {
		delete(s.IDs, id)
	}
}

func continuesTrail(a, b slot) bool {
	return a.last.Epoch == b.last.Epoch && b.n == a.n+1
}
