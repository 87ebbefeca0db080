package kafkax

import (
	"context"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"

	"example.com/fkinspect/inspect"
)

// access says what ACLs hide from the caller. Brokers leave denied ids and
// topics out of their listings without a word, so it is found by asking for
// names that do not exist: the answer is "denied" or "not found".
type access struct {
	// hiddenIDs and hiddenTopics hold patterns, such as "*" and "billing-*".
	hiddenIDs, hiddenTopics []string
	// denyRulesUnknown reports an authorizer whose ACLs could not be read, so a
	// DENY rule may hide names that no probe has tried.
	denyRulesUnknown bool
}

func (a access) hidesAll() bool {
	return slices.Contains(a.hiddenIDs, "*") && slices.Contains(a.hiddenTopics, "*")
}

var seeEveryTopic = task{"see every topic", "Read on all topics, or --topic"}

// patterns maps a name to ask for to the pattern that it stands for.
type patterns map[string]string

// probes returns the names that are worth asking for, and whether the DENY rules could be read.
func (c *Cluster) probes(ctx context.Context) (ids, topics patterns, rulesRead bool) {
	ids, topics = patterns{probeStem: "*"}, patterns{probeStem: "*"}
	rules, err := c.denyRules(ctx)
	for _, rule := range rules {
		// A rule may be about someone else, so it only tells what is worth probing.
		name, pattern := rule.ResourceName, rule.ResourceName
		if rule.ResourcePatternType == kmsg.ACLResourcePatternTypePrefixed {
			name, pattern = name+probeStem, name+"*"
		}
		switch {
		case name == "*":
		case rule.ResourceType == kmsg.ACLResourceTypeTransactionalId:
			ids[name] = pattern
		case rule.ResourceType == kmsg.ACLResourceTypeTopic:
			topics[name] = pattern
		}
	}
	return ids, topics, err == nil
}

func (c *Cluster) access(ctx context.Context, gaps *gapLog) access {
	ids, topics, rulesRead := c.probes(ctx)
	a := access{denyRulesUnknown: !rulesRead}
	var group errgroup.Group
	group.Go(func() (err error) { a.hiddenIDs, err = c.deniedIDs(ctx, ids); return err })
	group.Go(func() (err error) { a.hiddenTopics, err = c.deniedTopics(ctx, topics); return err })
	if err := group.Wait(); err != nil {
		gaps.failBroker(describeIDs, c.seed, err)
		a.denyRulesUnknown = true
	}
	return a
}

// noteHiddenTopics logs a gap if ACLs hide any topic.
func (c *Cluster) noteHiddenTopics(ctx context.Context, gaps *gapLog) {
	_, probes, _ := c.probes(ctx)
	hidden, err := c.deniedTopics(ctx, probes)
	if err != nil {
		gaps.failBroker(describeTopic, c.seed, err)
	}
	for _, pattern := range hidden {
		gaps.fail(seeEveryTopic, "topic", pattern, kerr.TopicAuthorizationFailed)
	}
}

func (c *Cluster) denyRules(ctx context.Context) ([]kmsg.DescribeACLsResponseResource, error) {
	req := kmsg.NewPtrDescribeACLsRequest()
	req.ResourceType, req.ResourcePatternType = kmsg.ACLResourceTypeAny, kmsg.ACLResourcePatternTypeAny
	req.Operation, req.PermissionType = kmsg.ACLOperationAny, kmsg.ACLPermissionTypeDeny
	resp, err := req.RequestWith(ctx, c.seed)
	if err != nil {
		return nil, err
	}
	if err := kerr.ErrorForCode(resp.ErrorCode); !isAny(err, kerr.SecurityDisabled) {
		return resp.Resources, err
	}
	return nil, nil
}

func (c *Cluster) deniedIDs(ctx context.Context, probes patterns) (denied []string, err error) {
	descriptions, err := c.seed.describe(ctx, slices.Collect(maps.Keys(probes)))
	for _, d := range descriptions {
		if reasonFor(d.err) == inspect.Denied {
			denied = append(denied, probes[d.entry.ID])
		}
	}
	return denied, err
}

func (c *Cluster) deniedTopics(ctx context.Context, probes patterns) (denied []string, err error) {
	layout, err := c.Layout(ctx, slices.Collect(maps.Keys(probes)))
	if err != nil {
		return nil, err
	}
	for name, topic := range layout.Topics {
		if reasonFor(topic.Err) == inspect.Denied {
			denied = append(denied, probes[name])
		}
	}
	return denied, nil
}
