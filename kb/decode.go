package kb

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// These would pass for a log without a problem.
var archives = map[string]string{"PK\x03\x04": "zip", "\x28\xb5\x2f\xfd": "zstd", "\xfd7zXZ": "xz", "BZh9": "bzip2"}

// decode returns the text of a log that may be gzipped, coloured, or in UTF-16 as PowerShell saves it.
func decode(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	head, err := buffered.Peek(8)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	for magic, format := range archives {
		if bytes.HasPrefix(head, []byte(magic)) {
			return nil, fmt.Errorf("it is compressed with %s; unpack it first", format)
		}
	}
	r = buffered
	if bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	return &uncoloured{Reader: transform.NewReader(r, unicode.BOMOverride(transform.Nop))}, nil
}

// uncoloured drops terminal escapes, which grep --color puts in the middle of a message.
type uncoloured struct {
	io.Reader
	inEscape bool // an escape may span two reads
}

func (u *uncoloured) Read(p []byte) (int, error) {
	const escape = 0x1b
	n, err := u.Reader.Read(p)
	kept := 0
	for rest := p[:n]; len(rest) > 0; {
		if u.inEscape {
			c := rest[0]
			if u.inEscape = c == '[' || c == ';' || '0' <= c && c <= '9'; c != '\n' {
				rest = rest[1:]
			}
			continue
		}
		var text []byte
		text, rest, u.inEscape = bytes.Cut(rest, []byte{escape})
		kept += copy(p[kept:], text)
	}
	return kept, err
}

// untypeset undoes, in place, what a web page or a chat does to a pasted trace,
// and returns the new length.
func untypeset(text []byte) int {
	for typeset, typed := range map[string]string{"\u00a0": " ", "‘": "'", "’": "'"} {
		if bytes.Contains(text, []byte(typeset)) {
			text = text[:copy(text, bytes.ReplaceAll(text, []byte(typeset), []byte(typed)))]
		}
	}
	return len(text)
}
