package kb

import "bytes"

// An entry is one logged event: its line, and the stack trace below it. Lines
// are told apart by what they hold and not by how they start, because kubectl,
// Docker and journald each put something of their own in front.

// A lineKind is the part that a line plays in an entry.
type lineKind int

const (
	prose  lineKind = iota // an exception's message, or a line of unknown layout
	header                 // it has a log level, or is a JSON event
	cause                  // "Caused by" or "Suppressed"
	frame
)

// leadSize is how much of a line decides its kind.
const leadSize = 256

func kindOf(line []byte) lineKind {
	lead := line[:min(len(line), leadSize)]
	has := func(s string) bool { return bytes.Contains(lead, []byte(s)) }
	switch {
	case has("\tat "):
		return frame
	case hasLevel(lead), has(`{"`) && !has(`{"log":`): // Docker wraps each line of a plain log so
		return header
	case has("Caused by: "), has("Suppressed: "):
		return cause
	case has("at ") && has(".java:"), has(`\tat `), has("... ") && has(" more"):
		return frame
	}
	return prose
}

func hasLevel(lead []byte) bool {
	for i := 0; i+5 <= len(lead); i++ {
		if c := lead[i]; c < 'D' || c > 'W' || i > 0 && inName(lead[i-1]) {
			continue
		}
		end := i
		for end < len(lead) && inName(lead[end]) {
			end++
		}
		switch string(lead[i:end]) {
		case "TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL":
			return true
		}
	}
	return false
}

func inName(c byte) bool { return 'A' <= c && c <= 'Z' || c == '_' }

// entryAround returns the bounds of the entry that holds a position.
func entryAround(text []byte, at int) (start, end int) {
	// Only from a header on is it known where entries begin.
	start = lineStart(text, at)
	for start > 0 && kindOf(text[start:lineEnd(text, start)]) != header {
		start = lineStart(text, start-1)
	}

	// Prose goes on with the message of a header or a cause, and otherwise stands for itself.
	inMessage := false
	for end = start; end < len(text); {
		next := lineEnd(text, end)
		kind := kindOf(text[end:next])
		if kind == header || kind == prose && !inMessage {
			if end > at {
				break
			}
			start = end
		}
		if kind != prose {
			inMessage = kind != frame
		}
		end = next
	}
	return start, end
}

func lineStart(text []byte, at int) int { return bytes.LastIndexByte(text[:at], '\n') + 1 }

// lineEnd returns the position after the line's newline.
func lineEnd(text []byte, at int) int {
	if n := bytes.IndexByte(text[at:], '\n'); n >= 0 {
		return at + n + 1
	}
	return len(text)
}

func countLines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }
