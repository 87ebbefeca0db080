package mirror

import "strings"

// A Role is what MirrorMaker or Connect uses a topic for.
type Role int

// The roles. Data is any other topic.
const (
	Data Role = iota
	Offsets
	Statuses
	Syncs
	Checkpoints
	Heartbeats
	Plumbing // of no use here, and not expected on the other cluster
)

// separators are the characters that a topic's name allows between an alias and the rest.
const separators = "._-"

// RoleOf guesses a topic's role, and the alias in it, from its name. That is the
// source's alias, but for syncs on the primary, where it is the target's.
//
// Under Connect the worker's topics may have any name. Those that could be one
// are given that role with no alias, and their records decide.
func RoleOf(topic string) (role Role, alias string) {
	if stem, internal := cutWord(topic, "internal"); internal {
		for prefix, role := range map[string]Role{"mm2-offsets": Offsets, "mm2-status": Statuses, "mm2-offset-syncs": Syncs} {
			if alias, ok := strings.CutPrefix(stem, prefix); ok {
				return role, strings.TrimLeft(alias, separators)
			}
		}
		if alias, ok := cutWord(stem, "checkpoints"); ok {
			return Checkpoints, alias
		}
		// MirrorMaker 3 skips anybody's "x.internal", which its owner needs to hear.
		if strings.HasPrefix(stem, "mm2-") {
			return Plumbing, ""
		}
	}
	if alias, ok := cutWord(topic, "heartbeats"); ok || topic == "heartbeats" {
		return Heartbeats, alias
	}
	switch lower := strings.ToLower(topic); {
	case topic == "__consumer_offsets":
		return Plumbing, ""
	case strings.Contains(lower, "offset"):
		return Offsets, ""
	case strings.Contains(lower, "status"):
		return Statuses, ""
	case strings.HasPrefix(topic, "__"):
		return Plumbing, ""
	}
	return Data, ""
}

// cutWord removes a last word, and the separator before it.
func cutWord(name, word string) (string, bool) {
	stem, ok := strings.CutSuffix(name, word)
	trimmed := strings.TrimRight(stem, separators)
	return trimmed, ok && trimmed != stem && trimmed != ""
}

// isInternal reports whether a topic is beyond doubt a part of Kafka, Connect or MirrorMaker.
func isInternal(topic string) bool {
	role, alias := RoleOf(topic)
	return role == Plumbing || strings.HasPrefix(topic, "__") || topic == "heartbeats" || alias != "" && role != Heartbeats ||
		strings.HasSuffix(topic, ".heartbeats")
}
