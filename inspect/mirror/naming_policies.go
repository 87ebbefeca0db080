package mirror

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/fkinspect/inspect"
)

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
	return inspect.Distinct(aliases)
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
