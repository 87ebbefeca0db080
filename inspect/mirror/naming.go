package mirror

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.com/fkinspect/inspect"
)

// ErrAmbiguous says that several clusters are mirrored to the standby, and any could be the primary.
var ErrAmbiguous = errors.New("say which is the primary with --source-alias")

// A Policy says how the standby names its copies.
type Policy string

// The policies.
const (
	AnyPolicy Policy = "auto"
	Prefixed  Policy = "default"  // "orders" becomes "primary.orders"
	Identity  Policy = "identity" // it stays "orders"
)

// Naming overrides what would be discovered. Each field may be empty.
type Naming struct {
	Alias, Separator string // the primary's alias, and what follows it in a topic's name
	Policy           Policy
}

// A Pair is a topic of the primary, and the name of its copy.
type Pair struct {
	Source, Target string
	Alias          string // "" if no MirrorMaker is known to copy it
	// Named says that the user, a group or the checkpoint asked for it.
	Named bool
	// Presumed says that nothing but the same name links the two.
	Presumed bool
	// Diverged says that both hold records, and have none in common.
	Diverged bool
}

// copiedBefore reports whether MirrorMaker has offsets for a topic that has no copy.
func (p Pair) copiedBefore() bool { return p.Alias != "" && !p.Presumed }

// expected reports whether a topic that has no copy should have one.
func (p Pair) expected() bool { return p.Named || p.copiedBefore() }

// A Catalogue holds what the clusters' topics are paired by.
type Catalogue struct {
	Naming
	// Primary is nil if the primary is down.
	Primary, Standby map[string]bool
	// Copied holds, by source alias, the topics that MirrorMaker has offsets for.
	Copied map[string]map[string]bool
	// OwnAliases are those by which heartbeats address the primary.
	OwnAliases []string
}

// Pairs pairs the wanted topics or, if there are none, all that the clusters have and
// those that a job reads. A topic without a copy has no Target.
func (c Catalogue) Pairs(wanted, read []string) ([]Pair, error) {
	named := slices.Concat(wanted, read)
	slices.Sort(named)
	found := c.prefixed(named)
	c.addIdentical(found)
	if len(wanted) == 0 {
		wanted = slices.AppendSeq(slices.Collect(maps.Keys(c.Primary)), maps.Keys(found))
		wanted = append(slices.DeleteFunc(wanted, isInternal), read...)
	}

	var pairs []Pair
	for _, topic := range inspect.Distinct(wanted) {
		candidates := found[topic]
		if len(c.OwnAliases) > 0 && len(candidates) > 1 {
			own := slices.DeleteFunc(slices.Clone(candidates), func(p Pair) bool { return !slices.Contains(c.OwnAliases, p.Alias) })
			if len(own) > 0 {
				candidates = own
			}
		}
		switch len(candidates) {
		case 0:
			pairs = append(pairs, Pair{Source: topic, Alias: c.copierOf(topic)})
		case 1:
			pairs = append(pairs, candidates[0])
		default:
			slices.SortFunc(candidates, func(a, b Pair) int { return cmp.Compare(a.Alias, b.Alias) })
			return nil, fmt.Errorf("the standby has copies of %s from both %q and %q; %w", topic, candidates[0].Alias, candidates[1].Alias, ErrAmbiguous)
		}
		_, pairs[len(pairs)-1].Named = slices.BinarySearch(named, topic)
	}
	if c.Primary == nil {
		return ofNamedSources(pairs), nil
	}
	return pairs, nil
}

// ofNamedSources leaves out what a standby has from other clusters than the named topics came from.
func ofNamedSources(pairs []Pair) []Pair {
	aliases := map[string]bool{}
	for _, p := range pairs {
		if p.Named && p.Target != "" {
			aliases[p.Alias] = true
		}
	}
	return slices.DeleteFunc(pairs, func(p Pair) bool { return len(aliases) > 0 && !p.Named && !aliases[p.Alias] })
}

// copierOf returns the alias under which MirrorMaker has offsets for a topic, or "".
func (c Catalogue) copierOf(topic string) string {
	for alias, topics := range c.Copied {
		if topics[topic] && (alias == c.Alias || c.Alias == "" && (len(c.Copied) == 1 || slices.Contains(c.OwnAliases, alias))) {
			return alias
		}
	}
	return ""
}
