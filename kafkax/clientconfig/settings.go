package clientconfig

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// flinkPrefix marks the options of a Flink SQL table that go to its Kafka client.
const flinkPrefix = "properties."

// settings are client properties by key. Both keys and values may be secret: a
// line that is broken in the wrong place makes a key of a password.
type settings map[string]string

// readSettings reads the file, if there is one, and applies the "key=value" overrides.
func readSettings(file string, overrides []string) (settings, error) {
	s := settings{}
	if file != "" {
		written, err := readProperties(file, charmap.ISO8859_1)
		if err != nil {
			return nil, fmt.Errorf("cannot read the client properties: %w", err)
		}
		for key, value := range written {
			short := strings.TrimPrefix(key, flinkPrefix)
			if bare := strings.TrimPrefix(strings.Trim(key, `'"`), flinkPrefix); bare != short && isHonoured(bare) {
				return nil, fmt.Errorf("%s: %s is in quotes, as in SQL or YAML; write key=value without them", file, bare)
			}
			if _, shadowed := written[short]; short == key || !shadowed {
				s[short] = value
			}
		}
	}
	for i, override := range overrides {
		key, value, ok := splitOverride(override)
		if !ok {
			return nil, fmt.Errorf("property %d on the command line is not written as key=value", i+1)
		}
		s[key] = value
	}
	for key, value := range s {
		s[key] = trim(value)
	}
	return s, nil
}

func splitOverride(override string) (key, value string, ok bool) {
	key, value, ok = strings.Cut(override, "=")
	key = strings.TrimPrefix(trim(key), flinkPrefix)
	return key, value, ok && key != "" && !strings.ContainsAny(key, " :")
}

// trim is Java's String.trim, which Kafka applies to every value, passwords too.
func trim(value string) string {
	return strings.TrimFunc(value, func(r rune) bool { return r <= ' ' })
}

// caveat warns of a value that Java reads otherwise than its author may think.
func (s settings) caveat() string {
	for _, key := range slices.Concat(secretKeys, publicKeys) {
		value := s[key]
		if len(value) > 1 && value[0] == value[len(value)-1] && strings.ContainsAny(value[:1], `"'`) {
			return "The value of " + key + " is in quotes, which Java and fkinspect take as part of it."
		}
		if raw, err := charmap.ISO8859_1.NewEncoder().String(value); err == nil && raw != value && utf8.ValidString(raw) {
			return "The value of " + key + " seems to be saved as UTF-8, but Java and fkinspect read it as ISO 8859-1. " +
				`Write each letter outside ASCII as a \uXXXX escape.`
		}
	}
	return ""
}
