package clientconfig

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/magiconair/properties"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileSize is many times the largest bundle of certificates.
const maxFileSize = 8 << 20

// surrogatePair also matches an escaped backslash, which begins no escape.
var surrogatePair = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\\\|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)
})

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
	// Nor does it join the two escapes of a character such as an emoji, which JSON writes alike.
	text = surrogatePair().ReplaceAllStringFunc(text, func(escapes string) string {
		if escapes != `\\` {
			_ = json.Unmarshal([]byte(`"`+escapes+`"`), &escapes) // the pattern admits only valid JSON
		}
		return escapes
	})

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
