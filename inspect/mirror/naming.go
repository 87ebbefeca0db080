package mirror

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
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
	for _, topic := range slices.Compact(slices.Sorted(slices.Values(wanted))) {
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

// aliases lists the names that the primary may have on the standby.
func (c Catalogue) aliases() []string {
	if c.Alias != "" {
		return []string{c.Alias}
	}
	aliases := slices.Collect(maps.Keys(c.Copied))
	for topic := range c.Standby {
		if role, alias := RoleOf(topic); alias != "" && (role != Heartbeats || isInternal(topic)) {
			aliases = append(aliases, alias)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(aliases)))
}

// prefixed finds the standby's topics that are named after an alias and a topic of the primary.
func (c Catalogue) prefixed(named []string) map[string][]Pair {
	found := map[string][]Pair{}
	if c.Policy == Identity {
		return found
	}
	aliases := c.aliases()
	for target := range c.Standby {
		if role, _ := RoleOf(target); c.Primary[target] || role == Checkpoints {
			continue // a name that both have came from elsewhere, or is only alike
		}
		guesses := aliases
		// A replicator may say nothing of itself. Without the primary, "orders.v1" is no copy of "v1" unless that is asked for.
		guess, rest, ok := strings.Cut(target, cmp.Or(c.Separator, "."))
		if ok && len(aliases) == 0 && (c.Primary != nil || c.Policy == Prefixed || slices.Contains(named, rest)) {
			guesses = []string{guess}
		}
		for _, alias := range guesses {
			if source, ok := c.sourceOf(target, alias); ok {
				found[source] = append(found[source], Pair{Source: source, Target: target, Alias: alias})
			}
		}
	}
	return found
}

// sourceOf removes the alias and the separator from a topic's name.
func (c Catalogue) sourceOf(target, alias string) (string, bool) {
	rest, ok := strings.CutPrefix(target, alias)
	if !ok || c.Copied[alias][target] {
		return "", false
	}
	if source, ok := strings.CutPrefix(rest, cmp.Or(c.Separator, ".")); ok || c.Separator != "" {
		return source, ok && source != "" && (c.Primary == nil || c.Primary[source])
	}
	// Any other separator could be part of a local topic's name, so MirrorMaker must vouch for it.
	for i := 0; i < len(rest) && strings.ContainsRune(separators, rune(rest[i])); i++ {
		separator, source := rest[:i+1], rest[i+1:]
		vouched := c.Copied[alias][source] || c.Standby[strings.Join([]string{alias, "checkpoints", "internal"}, separator)] ||
			c.Standby[strings.Join([]string{"mm2-offset-syncs", alias, "internal"}, separator)]
		if vouched && (c.Primary == nil || c.Primary[source]) {
			return source, true
		}
	}
	return "", false
}

// addIdentical adds the topics that keep their names. Where copies are prefixed, a
// topic with the same name is the standby's own, unless MirrorMaker says otherwise.
func (c Catalogue) addIdentical(found map[string][]Pair) {
	if c.Policy == Prefixed {
		return
	}
	aliases, prefixing := c.aliases(), map[string]bool{}
	for source, pairs := range found {
		for _, pair := range pairs {
			prefixing[pair.Alias] = prefixing[pair.Alias] || !isInternal(source) // heartbeats are always prefixed
		}
	}
	keeping := slices.DeleteFunc(slices.Clone(aliases), func(alias string) bool { return prefixing[alias] })
	anyPrefixed := slices.Contains(slices.Collect(maps.Values(prefixing)), true)

	for topic := range c.Standby {
		if len(found[topic]) > 0 || c.Primary != nil && !c.Primary[topic] {
			continue
		}
		for _, alias := range keeping {
			if c.Copied[alias][topic] {
				found[topic] = append(found[topic], Pair{Source: topic, Target: topic, Alias: alias})
			}
		}
		if len(found[topic]) == 0 && !anyPrefixed {
			pair := Pair{Source: topic, Target: topic, Presumed: true}
			if len(keeping) == 1 {
				pair.Alias = keeping[0]
			}
			found[topic] = []Pair{pair}
		}
	}
}
