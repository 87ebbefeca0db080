package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/txn"
)

// A planner holds the newest word on each id and write of an assessment.
type planner struct {
	*txn.Assessment
	checkpoint *checkpoint.Checkpoint // may be nil
	ids        map[string]txn.Entry
	writes     map[txn.Writer]txn.Write
	lanes      map[lane][]slot
	// These hold for a whole job, and are worked out once for each prefix.
	staleness   map[string]string
	untilSilent map[string]time.Duration
}

// A lane is one subtask of one sink, and a slot is one of its ids that exists.
type (
	lane struct {
		prefix  string
		subtask int32
	}
	slot struct {
		txn.Entry
		n int64
	}
)

func newPlanner(s *txn.Snapshot, c *checkpoint.Checkpoint) *planner {
	p := &planner{
		Assessment: txn.Assess(s), checkpoint: c,
		ids: map[string]txn.Entry{}, writes: map[txn.Writer]txn.Write{}, lanes: map[lane][]slot{},
		staleness: map[string]string{}, untilSilent: map[string]time.Duration{},
	}
	for _, sample := range s.Samples {
		maps.Copy(p.ids, sample.IDs)
		maps.Copy(p.writes, sample.Writes)
	}
	for _, id := range slices.Sorted(maps.Keys(p.ids)) {
		if name, ok := txn.ParseName(id); ok && p.ids[id].State != txn.Absent {
			l := lane{name.Prefix, name.Subtask}
			p.lanes[l] = append(p.lanes[l], slot{p.ids[id], name.N})
		}
	}
	return p
}

// actionOn starts an action on a transaction that a coordinator has open.
func (p *planner) actionOn(verb Verb, t *txn.Transaction) Action {
	a := Action{
		Verb: verb, TransactionalID: &t.ID, ProducerID: &t.ProducerID, Epoch: &t.Epoch,
		Age: inspect.Seconds(t.Age), Partitions: t.Partitions, Entry: t.Entry,
	}
	for _, partition := range t.Partitions {
		if write, open := p.writes[txn.Writer{ProducerID: t.ProducerID, Partition: partition}]; open {
			a.Writes = append(a.Writes, write)
		}
	}
	return a
}

// blindSpot says why the snapshot cannot be trusted to show a transaction and its writer, or returns "".
func (p *planner) blindSpot(t *txn.Transaction) string {
	if len(p.Unread) > 0 {
		return fmt.Sprintf("Not everything could be read: %s: %s.", p.Unread[0].Scope, p.Unread[0].Detail)
	}
	if t != nil && t.State == txn.Ongoing && len(t.Partitions) == 0 {
		return "Its topics are hidden, so its writer cannot be watched. That needs Read on them."
	}
	return ""
}

// plan adds to the actions what follows from those that are planned.
func (p *planner) plan(answer string, actions []Action) *Plan {
	slices.SortStableFunc(actions, func(a, b Action) int { return cmp.Compare(a.Entry.ID, b.Entry.ID) })
	ending := map[txn.Writer]bool{}
	oldest := map[inspect.Partition]txn.Write{}
	for i, a := range actions {
		if a.Outcome != Planned {
			continue
		}
		actions[i].spans = p.spans(a.Writes)
		actions[i].RecordsAtMost = RecordsAtMost(actions[i : i+1])
		for _, w := range a.Writes {
			ending[w.Writer], oldest[w.Partition] = true, w
		}
	}

	names := map[int64]string{}
	for id, entry := range p.ids {
		if entry.State != txn.Absent {
			names[entry.ProducerID] = id
		}
	}
	var leaves []string
	for _, w := range p.Samples[0].Writes {
		first, touched := oldest[w.Partition]
		if touched && w.StartOffset < first.StartOffset {
			oldest[w.Partition] = w
		}
		if touched && !ending[w.Writer] {
			leaves = append(leaves, cmp.Or(names[w.ProducerID], fmt.Sprint("producer ", w.ProducerID)))
		}
	}
	// Readers move only where the oldest transaction ends.
	var freed []txn.Writer
	for _, w := range oldest {
		if ending[w.Writer] {
			freed = append(freed, w.Writer)
		}
	}
	slices.Sort(leaves)
	return &Plan{Actions: actions, Answer: answer, ClusterID: p.ClusterID, Unblocks: p.BlockedGroups(freed), Leaves: slices.Compact(leaves)}
}

// spans counts the offsets from the start of each write to the end of its log. It is nil if that is unknown.
func (p *planner) spans(writes []txn.Write) map[inspect.Partition]int64 {
	spans := map[inspect.Partition]int64{}
	for _, w := range writes {
		bounds, read := p.Bounds[w.Partition]
		if !read {
			return nil
		}
		spans[w.Partition] = max(0, bounds.End-max(w.StartOffset, bounds.Start))
	}
	return spans
}

// RecordsAtMost bounds the records in these transactions together. It is nil if that is unknown.
func RecordsAtMost(actions []Action) *int64 {
	var total int64
	counted := map[inspect.Partition]int64{}
	for _, a := range actions {
		if a.spans == nil {
			return nil
		}
		for partition, span := range a.spans {
			more := max(0, span-counted[partition])
			total, counted[partition] = total+more, counted[partition]+more
		}
	}
	return &total
}
