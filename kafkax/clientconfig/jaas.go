package clientconfig

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A login is the one entry of sasl.jaas.config:
//
//	org.apache.kafka.common.security.plain.PlainLoginModule required username="a" password='b';
type login struct {
	module    string // the class without its package
	options   map[string]string
	hasUnread bool // it has a comment, or an option that a later one replaces
}

// jaasToken matches as Java's StreamTokenizer does for Kafka: a space, a comment,
// a quoted string, a sign or a word. Words may hold more than Java allows.
var jaasToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\s+|//[^\n]*|/\*(?s:.*?)(?:\*/|$)|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[=;]|[^\s"'=;]+)`)
})

var jaasEscape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\(?:[0-3][0-7]{0,2}|[4-7][0-7]?|.)`)
})

// parseLogin reads a JAAS entry. Its errors quote nothing, since a stray quote
// can put a password in any position.
func parseLogin(text string) (login, error) {
	tokens, err := jaasTokens(text)
	if err != nil {
		return login{}, err
	}
	commented := slices.ContainsFunc(tokens, isComment)
	tokens = slices.DeleteFunc(tokens, isComment)
	if end := slices.Index(tokens, ";"); end >= 0 {
		if end != len(tokens)-1 {
			return login{}, errors.New(`text follows the first ";"; give one login module, and quote a value that holds ";"`)
		}
		tokens = tokens[:end]
	}
	flags := []string{"required", "requisite", "sufficient", "optional"}
	if len(tokens) < 2 || !slices.Contains(flags, strings.ToLower(tokens[1])) {
		return login{}, errors.New(`it must begin with a login module and the word "required", with no quotes around the whole`)
	}

	entry := login{module: simpleName(unquote(tokens[0])), options: map[string]string{}}
	options := slices.Collect(slices.Chunk(tokens[2:], 3))
	for i, option := range options {
		if len(option) < 3 || option[0] == "=" || option[1] != "=" || option[2] == "=" {
			return login{}, fmt.Errorf(`option %d is not written as name="value"`, i+1)
		}
		entry.options[unquote(option[0])] = unquote(option[2])
	}
	entry.hasUnread = commented || len(entry.options) < len(options)
	return entry, nil
}

func jaasTokens(text string) ([]string, error) {
	var tokens []string
	for text != "" {
		token := jaasToken().FindString(text)
		if token == "" {
			return nil, errors.New(`a quote is not closed; in a properties file, write a quote inside a value as \\" and a backslash as \\\\`)
		}
		if trim(token) != "" {
			tokens = append(tokens, token)
		}
		text = text[len(token):]
	}
	return tokens, nil
}

func isComment(token string) bool {
	return strings.HasPrefix(token, "//") || strings.HasPrefix(token, "/*")
}

func unquote(token string) string {
	if token[0] != '"' && token[0] != '\'' {
		return token
	}
	return jaasEscape().ReplaceAllStringFunc(token[1:len(token)-1], func(escape string) string {
		if code, err := strconv.ParseUint(escape[1:], 8, 8); err == nil {
			return string(rune(code))
		}
		if i := strings.Index("abfnrtv", escape[1:]); i >= 0 {
			return "\a\b\f\n\r\t\v"[i : i+1]
		}
		return escape[1:]
	})
}

// require checks that the entry gives these options.
func (l login) require(names ...string) error {
	for _, name := range names {
		if l.options[name] == "" {
			return fmt.Errorf(`sasl.jaas.config gives no %s; if it spans lines, each must end in \ with no space after it`, name)
		}
	}
	return nil
}

func (l login) isTrue(option string) bool { return strings.EqualFold(l.options[option], "true") }
