package kafkax

import (
	"context"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect"
)

const groupsPerRequest = 100

var (
	listGroups  = task{"list consumer groups", "Describe on the groups"}
	readCommits = task{"read committed offsets", "Describe on the group"}
)

// commits holds one group's committed offsets.
type commits map[inspect.Partition]int64

// committedOffsets reads what each visible group has committed on the topics
// that keep accepts. A group with no commit on them is absent.
func (l *Layout) committedOffsets(ctx context.Context, keep func(topic string) bool, gaps *gapLog) map[string]commits {
	all := map[string]commits{}
	for _, groups := range onEach(l.Brokers, func(b *Broker) map[string]commits {
		return b.committedOffsets(ctx, b.groups(ctx, gaps), keep, gaps)
	}) {
		maps.Copy(all, groups)
	}
	return all
}

// groups lists the groups that this broker coordinates and that can hold offsets.
func (b *Broker) groups(ctx context.Context, gaps *gapLog) []string {
	resp, err := kmsg.NewPtrListGroupsRequest().RequestWith(ctx, b)
	if err == nil {
		err = kerr.ErrorForCode(resp.ErrorCode)
	}
	if err != nil {
		gaps.failBroker(listGroups, b, err)
		return nil
	}
	var names []string
	for _, group := range resp.Groups {
		if group.GroupType != "share" && group.ProtocolType != "connect" {
			names = append(names, group.Group)
		}
	}
	return names
}

func (b *Broker) committedOffsets(ctx context.Context, groups []string, keep func(topic string) bool, gaps *gapLog) map[string]commits {
	all := map[string]commits{}
	for chunk := range slices.Chunk(groups, groupsPerRequest) {
		req := kmsg.NewPtrOffsetFetchRequest()
		for _, name := range chunk {
			group := kmsg.NewOffsetFetchRequestGroup()
			group.Group = name
			req.Groups = append(req.Groups, group)
		}
		resp, err := req.RequestWith(ctx, b)
		if err != nil {
			gaps.failBroker(readCommits, b, err)
			break
		}
		for _, group := range resp.Groups {
			if err := kerr.ErrorForCode(group.ErrorCode); err != nil && !isAny(err, kerr.GroupIDNotFound) {
				gaps.fail(readCommits, "group", group.Group, err)
			} else if offsets := commitsOf(group, keep); len(offsets) > 0 {
				all[group.Group] = offsets
			}
		}
	}
	return all
}

func commitsOf(group kmsg.OffsetFetchResponseGroup, keep func(topic string) bool) commits {
	offsets := commits{}
	for _, topic := range group.Topics {
		if !keep(topic.Topic) {
			continue
		}
		for _, row := range topic.Partitions {
			if row.ErrorCode == 0 && row.Offset >= 0 {
				offsets[inspect.Partition{Topic: topic.Topic, Number: row.Partition}] = row.Offset
			}
		}
	}
	return offsets
}
