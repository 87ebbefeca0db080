package clientconfig

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/magiconair/properties"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileSize is many times the largest bundle of certificates.
const maxFileSize = 8 << 20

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
			return nil, err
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

// caveat warns of a value that looks like UTF-8 that was read as ISO 8859-1.
func (s settings) caveat() string {
	for key, value := range s {
		raw, err := charmap.ISO8859_1.NewEncoder().String(value)
		if isHonoured(key) && err == nil && raw != value && utf8.ValidString(raw) {
			return `The properties seem to be saved as UTF-8, but Java and fkinspect read them as ISO 8859-1. ` +
				`Write each accented letter as a \uXXXX escape.`
		}
	}
	return ""
}

// readProperties reads a properties file in the given encoding, unless a byte-order mark names another.
func readProperties(file string, standard encoding.Encoding) (map[string]string, error) {
	content, err := readFile(file)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.String(unicode.BOMOverride(standard.NewDecoder()), string(content))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	// Unlike Java, the library continues a line only at a bare LF, and not at the end of the file.
	text = strings.ReplaceAll(text, "\r\n", "\n") + "\n"

	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	parsed, err := loader.LoadBytes([]byte(text))
	if err != nil {
		// The library's message quotes the line, so only its number is kept.
		where := file
		var line int
		if _, err := fmt.Sscanf(err.Error(), "properties: Line %d", &line); err == nil {
			where += fmt.Sprint(", near line ", line)
		}
		return nil, fmt.Errorf(`%s: a line has no key, or a \u without four hex digits; write a backslash as \\`, where)
	}
	return parsed.Map(), nil
}

func readFile(name string) ([]byte, error) {
	// The error would quote the name.
	if strings.Contains(name, "-BEGIN") || strings.Contains(name, "\n") || straySecret().MatchString(name) {
		return nil, errors.New("a file's content was given in place of its name")
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(content) > maxFileSize {
		return nil, errors.New(name + " is larger than 8 MiB")
	}
	return content, err
}
