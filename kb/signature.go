package kb

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// A Signature is a log message that points to an article.
type Signature struct {
	// Text is literal, but for "…", which stands for any part of the same line.
	Text string `yaml:"text" json:"text"`
	// Severity is "info", "warning" or "critical": the harm if the article applies.
	Severity string `yaml:"severity" json:"severity"`
	Role     Role   `yaml:"role" json:"role"`
	// Means says, to someone who has just seen the message, what happened.
	Means string `yaml:"means" json:"means"`

	// Near, if set, must occur in the same log entry.
	Near string `yaml:"near" json:"-"`
	// Unless, if set, must not have occurred earlier in the log.
	Unless string `yaml:"unless" json:"-"`
	// Restoring rules the signature out where the log shows that no task is starting.
	Restoring bool `yaml:"restoring" json:"-"`
	// Exclusive makes it the only reading of its log entry, whatever else that
	// holds. Of several such signatures, the one with the longest text wins.
	Exclusive bool `yaml:"exclusive" json:"-"`
}

// A Role says how much a message tells about the root of the trouble.
type Role string

// The roles, from the most telling to the least.
const (
	Cause       Role = "cause"       // it names the fault
	Alternative Role = "alternative" // another article has the same message as its cause
	Effect      Role = "effect"      // it follows from an earlier fault
	Routine     Role = "routine"     // healthy jobs log it too
)

var (
	roles      = []Role{Cause, Alternative, Effect, Routine}
	severities = []string{"critical", "warning", "info"}
)

// compareWeight puts causes above their effects, even harmful ones, and mere notes last.
func compareWeight(a, b Signature) int {
	tier := func(s Signature) int {
		switch {
		case s.Role == Routine:
			return 3
		case s.Severity == "info":
			return 2
		case s.Role == Effect:
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(tier(a), tier(b)), cmp.Compare(slices.Index(severities, a.Severity), slices.Index(severities, b.Severity)))
}

func compareRole(a, b Signature) int {
	return cmp.Compare(slices.Index(roles, a.Role), slices.Index(roles, b.Role))
}

// A pattern is a signature's text, as the literal parts that a line must hold in order.
type pattern struct {
	parts  [][]byte
	anchor []byte // the longest part
}

func newPattern(text string) pattern {
	var p pattern
	// JSON layouts may escape an apostrophe or a slash, so those are gaps too.
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("…'/", r) }) {
		p.parts = append(p.parts, []byte(part))
		if len(part) > len(p.anchor) {
			p.anchor = []byte(part)
		}
	}
	return p
}

// index returns a position in the first line that matches, or -1.
func (p pattern) index(text []byte) int {
	for from := 0; ; {
		at := bytes.Index(text[from:], p.parts[0])
		if at < 0 {
			return -1
		}
		at += from
		if from = lineEnd(text, at); p.matches(text[at:from]) {
			return at
		}
	}
}

func (p pattern) matches(line []byte) (found bool) {
	for _, part := range p.parts {
		if _, line, found = bytes.Cut(line, part); !found {
			return false
		}
	}
	return true
}
