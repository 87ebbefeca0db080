package inspect

import (
	"regexp"
	"strings"
	"sync"
)

// An Exception is one link of a Java stack trace. Its message may quote a record or a secret.
type Exception struct {
	Class, Message string
	// Frame is where it was thrown.
	Frame string
}

var javaClass = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.$]+$`) })

// RootCause returns the innermost exception of a stack trace, and false if that does not begin with a class.
func RootCause(trace string) (Exception, bool) {
	const causedBy = "\nCaused by: "
	if at := strings.LastIndex(trace, causedBy); at >= 0 {
		trace = trace[at+len(causedBy):]
	}
	line, rest, _ := strings.Cut(trace, "\n")
	// Flink wraps a failure that crosses the network, with its own class as the message.
	line = strings.TrimPrefix(strings.TrimSpace(line), "org.apache.flink.util.SerializedThrowable: ")

	var root Exception
	root.Class, root.Message, _ = strings.Cut(line, ": ")
	if !javaClass().MatchString(root.Class) {
		return Exception{}, false
	}
	for text := range strings.Lines(rest) {
		// The JDK and assertions throw on behalf of their callers.
		if at, ok := strings.CutPrefix(text, "\tat "); ok && !strings.HasPrefix(at, "java.") && !strings.Contains(at, ".Preconditions.") {
			root.Frame = strings.TrimSpace(at)
			break
		}
	}
	return root, true
}
