package kafkax

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"example.com/fkinspect/inspect"
)

var errNoCoordinator = errors.New("no broker that answers coordinates it")

// askGroups asks every broker for the offsets of these groups, and keeps the
// coordinator's answer. Listing groups instead would hide one that is denied.
func (l *Layout) askGroups(ctx context.Context, names []string, keep func(topic string) bool) map[string]groupAnswer {
	best := make(map[string]groupAnswer, len(names))
	for _, name := range names {
		best[name] = groupAnswer{err: errNoCoordinator}
	}
	for _, answers := range onEach(l.Brokers, func(b *Broker) map[string]groupAnswer {
		answers, _ := b.fetchOffsets(ctx, names, keep) // it matters only if this was the coordinator
		return answers
	}) {
		for name, answer := range answers {
			if best[name].err != nil && !isAny(answer.err, kerr.NotCoordinator) || answer.exists {
				best[name] = answer
			}
		}
	}
	return best
}

// requireGroups reads the commits of groups that the user named. One that has
// none at all is an error, and one that cannot be read is a gap.
func (l *Layout) requireGroups(ctx context.Context, names []string, keep func(topic string) bool, gaps *gapLog) (map[string]commits, error) {
	// Until a group first needs one, a cluster has no coordinators at all.
	unused := l.lacks(offsetsTopic)
	names = inspect.Distinct(names)
	answers, all := l.askGroups(ctx, names, keep), map[string]commits{}
	for _, name := range names {
		switch answer := answers[name]; {
		case answer.exists:
			all[name] = answer.commits
		case answer.err == nil, unused && reasonFor(answer.err) != inspect.Denied:
			return nil, l.noCommits(ctx, name)
		default:
			gaps.fail(readCommits, "group", name, answer.err)
			if errors.Is(answer.err, errNoCoordinator) {
				gaps.noteMove()
			}
		}
	}
	return all, nil
}

func (l *Layout) noCommits(ctx context.Context, group string) error {
	known := l.groupNames(ctx)
	if slices.Contains(known, group) {
		return fmt.Errorf("group %q has committed no offsets, or only on topics that ACLs hide; seeing one needs Describe on the topic", group)
	}
	return fmt.Errorf("%w\nFlink's group appears with its first checkpoint, if the source has a group.id and commits offsets",
		&inspect.UnknownNameError{Kind: "group", Name: group, Known: known})
}
