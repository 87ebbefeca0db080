package kafkax

import (
	"context"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect"
)

const (
	groupsPerRequest    = 100
	firstWithManyGroups = 8 // version of OffsetFetch
)

var (
	listGroups  = task{"list consumer groups", "Describe on the groups"}
	readCommits = task{"read committed offsets", "Describe on the group"}
)

// commits holds one group's committed offsets.
type commits map[inspect.Partition]int64

func everyTopic(string) bool { return true }

// committedOffsets reads what each visible group has committed on the topics
// that keep accepts. A group with no commit on them is absent.
func (l *Layout) committedOffsets(ctx context.Context, keep func(topic string) bool, gaps *gapLog) map[string]commits {
	return l.commitsOfListed(ctx, l.groups(ctx, gaps), keep, gaps)
}

// listedGroups says of each group whether it has members.
type listedGroups map[string]bool

// groups lists the visible groups by their coordinator.
func (l *Layout) groups(ctx context.Context, gaps *gapLog) map[*Broker]listedGroups {
	return onEach(l.Brokers, func(b *Broker) listedGroups { return b.groups(ctx, gaps) })
}

func (l *Layout) commitsOfListed(ctx context.Context, groups map[*Broker]listedGroups, keep func(topic string) bool, gaps *gapLog) map[string]commits {
	all := map[string]commits{}
	for _, found := range onEach(l.Brokers, func(b *Broker) map[string]commits {
		return b.committedOffsets(ctx, groups[b], keep, gaps)
	}) {
		maps.Copy(all, found)
	}
	return all
}

// groups lists the groups that this broker coordinates and that can hold offsets.
func (b *Broker) groups(ctx context.Context, gaps *gapLog) listedGroups {
	resp, err := kmsg.NewPtrListGroupsRequest().RequestWith(ctx, b)
	if err == nil {
		err = kerr.ErrorForCode(resp.ErrorCode)
	}
	if err != nil {
		gaps.failBroker(listGroups, b, err)
		return nil
	}
	groups := listedGroups{}
	for _, group := range resp.Groups {
		if group.GroupType != "share" && group.ProtocolType != "connect" {
			groups[group.Group] = group.GroupState != "Empty" && group.GroupState != "Dead"
		}
	}
	return groups
}

func (b *Broker) committedOffsets(ctx context.Context, groups listedGroups, keep func(topic string) bool, gaps *gapLog) map[string]commits {
	answers, err := b.fetchOffsets(ctx, slices.Collect(maps.Keys(groups)), keep)
	if err != nil {
		gaps.failBroker(readCommits, b, err)
	}
	all := map[string]commits{}
	for name, answer := range answers {
		if answer.err != nil {
			gaps.fail(readCommits, "group", name, answer.err)
		} else if len(answer.commits) > 0 {
			all[name] = answer.commits
		}
	}
	return all
}

// A groupAnswer is what one broker says of a group's offsets.
type groupAnswer struct {
	commits commits
	// exists says that it has committed on some topic, kept or not.
	exists bool
	err    error
}

// fetchOffsets returns the answers that it got before any error.
func (b *Broker) fetchOffsets(ctx context.Context, groups []string, keep func(topic string) bool) (map[string]groupAnswer, error) {
	chunks, err := inChunks(groups, groupsPerRequest, func(chunk []string) (map[string]groupAnswer, error) {
		return b.fetchChunk(ctx, chunk, keep)
	})
	answers := map[string]groupAnswer{}
	for _, chunk := range chunks {
		maps.Copy(answers, chunk)
	}
	return answers, err
}

func (b *Broker) fetchChunk(ctx context.Context, groups []string, keep func(topic string) bool) (map[string]groupAnswer, error) {
	answers := map[string]groupAnswer{}
	for len(groups) > 0 {
		req := kmsg.NewPtrOffsetFetchRequest()
		req.Group = groups[0] // all that a broker before Kafka 3.0 gets to see
		for _, name := range groups {
			group := kmsg.NewOffsetFetchRequestGroup()
			group.Group = name
			req.Groups = append(req.Groups, group)
		}
		resp, err := req.RequestWith(ctx, b)
		if err != nil {
			return answers, err
		}
		asked := len(req.Groups)
		if resp.Version < firstWithManyGroups {
			resp.Groups, asked = []kmsg.OffsetFetchResponseGroup{onlyGroup(req.Group, resp)}, 1
		}
		for _, group := range resp.Groups {
			answer := groupAnswer{commits: commitsOf(group, keep), exists: len(group.Topics) > 0}
			if group.ErrorCode != kerr.GroupIDNotFound.Code {
				answer.err = kerr.ErrorForCode(group.ErrorCode)
			}
			answers[group.Group] = answer
		}
		groups = groups[asked:]
	}
	return answers, nil
}

// onlyGroup puts an answer about one group in the form of later versions.
func onlyGroup(name string, resp *kmsg.OffsetFetchResponse) kmsg.OffsetFetchResponseGroup {
	group := kmsg.OffsetFetchResponseGroup{Group: name, ErrorCode: resp.ErrorCode}
	for _, topic := range resp.Topics {
		rows := make([]kmsg.OffsetFetchResponseGroupTopicPartition, len(topic.Partitions))
		for i, row := range topic.Partitions {
			rows[i] = kmsg.OffsetFetchResponseGroupTopicPartition(row)
		}
		group.Topics = append(group.Topics, kmsg.OffsetFetchResponseGroupTopic{Topic: topic.Topic, Partitions: rows})
	}
	return group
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
