package kafkax

import (
	"context"
	"maps"
	"slices"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/mirror"
)

// readGroups reads the named groups on the standby and then on the primary, so that a live group is never ahead there.
func (m *comparison) readGroups(ctx context.Context) (err error) {
	if len(m.Groups) == 0 && m.Checkpoint == nil {
		return nil
	}
	allTranslations := m.readTranslations(ctx)
	if len(m.Groups) == 0 {
		return nil
	}
	_, hasGroups := m.standby.Topics[offsetsTopic]
	m.StandbyCommits = map[string]map[inspect.Partition]int64{}
	for group, answer := range m.standby.askGroups(ctx, m.Groups, everyTopic) {
		switch {
		case answer.err != nil && (hasGroups || reasonFor(answer.err) == inspect.Denied):
			m.standby.gaps.fail(readCommits, "group", group, answer.err)
		case !allTranslations && !answer.exists && len(m.translatedTopics(group)) == 0:
			m.standby.gaps.add(inspect.Limit, "group", group, "found no translation of it among MirrorMaker's latest checkpoints")
		default:
			m.StandbyCommits[group] = answer.commits
		}
	}
	if m.primary != nil {
		m.commits, err = m.primary.requireGroups(ctx, m.Groups, m.Covers, &m.primary.gaps)
	}
	return err
}

// translatedTopics lists the standby's topics on which MirrorMaker has translated a group's offsets.
func (m *comparison) translatedTopics(group string) map[string]bool {
	topics := map[string]bool{}
	for p := range m.Ledger.Translations {
		if _, ok := m.Ledger.LatestTranslation(group, p); ok {
			topics[p.Topic] = true
		}
	}
	return topics
}

// listPositions lists every partition of the topics that a group or the checkpoint reads.
func (m *comparison) listPositions() {
	for _, group := range inspect.Distinct(m.Groups) {
		offsets := map[inspect.Partition]*int64{}
		for p, offset := range m.commits[group] {
			offsets[p] = &offset
		}
		_, read := m.commits[group]
		if !read { // a primary that still answers may have lost the group's coordinator
			m.recallOffsets(group, offsets)
		}
		if len(offsets) == 0 && (read || m.primary == nil) {
			m.standby.gaps.add(inspect.Unsupported, "group", group, "cannot give start offsets: no offset of it is known on these topics; name its topics with --topic")
		}
		m.addPositions(mirror.Reader{Group: group}, offsets)
	}
	if m.Checkpoint == nil {
		return
	}
	byOperator := map[string]map[inspect.Partition]*int64{}
	for _, o := range m.Checkpoint.Offsets {
		if byOperator[o.Operator] == nil {
			byOperator[o.Operator] = map[inspect.Partition]*int64{}
		}
		// Two sources may have one name. The earlier offset skips nothing for either.
		known, seen := byOperator[o.Operator][o.Partition]
		if m.Covers(o.Topic) && (!seen || o.Next == nil || known != nil && *o.Next < *known) {
			byOperator[o.Operator][o.Partition] = o.Next
		}
	}
	for _, operator := range slices.Sorted(maps.Keys(byOperator)) {
		m.addPositions(mirror.Reader{Operator: operator}, byOperator[operator])
	}
}

// recallOffsets fills in a group's offsets on the primary as MirrorMaker last saw them.
func (m *comparison) recallOffsets(group string, offsets map[inspect.Partition]*int64) {
	for _, c := range m.Copies() {
		_, committed := m.StandbyCommits[group][c.TargetPartition()]
		if t, ok := m.Ledger.LatestTranslation(group, c.TargetPartition()); ok {
			offsets[c.Partition] = &t.Source
		} else if committed || len(m.Topics) > 0 {
			offsets[c.Partition] = nil
		}
	}
}

func (m *comparison) addPositions(reader mirror.Reader, offsets map[inspect.Partition]*int64) {
	topics, copies := inspect.ByTopic(slices.Collect(maps.Keys(offsets))), map[inspect.Partition]*mirror.Copy{}
	for p := range offsets {
		copies[p] = &mirror.Copy{Partition: p, Of: &mirror.Topic{Pair: mirror.Pair{Source: p.Topic}}} // until one is found
	}
	for _, c := range m.Copies() {
		if topics[c.Topic] != nil {
			copies[c.Partition] = c
		}
	}
	for _, p := range slices.SortedFunc(maps.Keys(copies), inspect.Partition.Compare) {
		m.Positions = append(m.Positions, &mirror.Position{Copy: copies[p], Reader: reader, Offset: offsets[p], Exactness: inspect.Unknown})
		if c := copies[p]; c.Of.Target == "" && !slices.ContainsFunc(m.Unmirrored, func(pair mirror.Pair) bool { return pair.Source == p.Topic }) {
			m.standby.gaps.add(inspect.Unsupported, "partition", p.String(), "cannot give a start offset: found no copy of this partition")
		}
	}
}
