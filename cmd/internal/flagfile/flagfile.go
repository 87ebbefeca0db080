// Package flagfile sets flags from a YAML file whose keys are spelled like
// them, so that a value means the same, and is checked the same, in both places.
package flagfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"example.com/fkinspect/inspect"
)

// maxSize is enough for some thousands of jobs.
const maxSize = 1 << 20

// A Kind says what a key holds.
type Kind int

// The kinds. Wherever a list may stand, so may one item.
const (
	One      Kind = iota + 1
	Path          // of a file, relative to this one
	Many          // a list, for a flag that repeats
	Joined        // a list, for a flag that takes commas
	Sections      // a list of mappings, for the caller to apply
)

// Keys lists what a section may hold.
type Keys map[string]Kind

// A Section is the file, or a mapping in it.
type Section struct {
	file string
	node *yaml.Node
}

// Read reads a file.
func Read(name string) (*Section, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxSize {
		return nil, fmt.Errorf("%s is larger than 1 MiB", name)
	}
	return Parse(name, content)
}

// Parse reads the content of a file. An empty one is an error: it is usually a volume that was not filled.
func Parse(name string, content []byte) (*Section, error) {
	var root *Section
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, fmt.Errorf("%s holds no settings", name)
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, fmt.Errorf("%s: %w%s", name, err, unseen(content))
		case isNull(document.Content[0]):
		case root != nil:
			return nil, (&Section{name, document.Content[0]}).Fault(errors.New("a second YAML document begins here; remove the --- before it"))
		default:
			root = &Section{name, document.Content[0]}
		}
	}
}

// unseen names a character that looks like a space, since YAML's errors do not.
func unseen(content []byte) string {
	for i, line := range strings.Split(string(content), "\n") {
		switch {
		case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
			return fmt.Sprintf("; line %d is indented with a tab, and YAML takes only spaces", i+1)
		case strings.Contains(line, "\u00a0"):
			return fmt.Sprintf("; line %d has a no-break space, and YAML takes only plain ones", i+1)
		}
	}
	return ""
}

// Place names the file and the line on which the section begins.
func (s *Section) Place() string { return fmt.Sprintf("%s:%d", s.file, s.node.Line) }

// Fault adds the section's place to an error.
func (s *Section) Fault(err error) error { return fmt.Errorf("%s: %w", s.Place(), err) }

func (s *Section) at(node *yaml.Node) *Section { return &Section{s.file, node} }

// Apply sets each key's flag, unless it is set already, and returns the sections
// under the other keys. Its errors never quote a value, which may be secret.
func (s *Section) Apply(keys Keys, flags *pflag.FlagSet) (map[string][]*Section, error) {
	var values map[string]yaml.Node
	if s.node.Kind != yaml.MappingNode {
		return nil, s.Fault(errors.New(`expected lines of the form "key: value"`))
	} else if err := s.node.Decode(&values); err != nil { // this resolves merges, and refuses a key that repeats
		return nil, fmt.Errorf("%s: %w", s.file, err)
	}
	inOrder := func(a, b string) int { return cmp.Or(cmp.Compare(values[a].Line, values[b].Line), cmp.Compare(a, b)) }
	sections := map[string][]*Section{}
	for _, key := range slices.SortedFunc(maps.Keys(values), inOrder) {
		value := new(values[key])
		switch place := s.at(s.keyNode(key, value)); keys[key] {
		case 0:
			return nil, place.Fault(&inspect.UnknownNameError{Kind: "key", Name: key, Known: slices.Collect(maps.Keys(keys))})
		case Sections:
			for _, item := range items(value) {
				sections[key] = append(sections[key], s.at(item))
			}
		default:
			if err := s.set(flags, key, keys[key], items(value)); err != nil {
				return nil, place.Fault(fmt.Errorf("%s: %w", key, err))
			}
		}
	}
	return sections, nil
}

// keyNode returns the node of a key, or its value if the key came from a merge.
func (s *Section) keyNode(key string, value *yaml.Node) *yaml.Node {
	for pair := range slices.Chunk(s.node.Content, 2) {
		if pair[0].Value == key {
			return pair[0]
		}
	}
	return value
}

func (s *Section) set(flags *pflag.FlagSet, key string, kind Kind, nodes []*yaml.Node) error {
	var texts []string
	for _, node := range nodes {
		if node.Kind != yaml.ScalarNode || isNull(node) || strings.TrimSpace(node.Value) == "" {
			return errors.New("expected a word or a number")
		}
		texts = append(texts, strings.TrimSpace(node.Value))
	}
	switch {
	case len(texts) == 0:
		return errors.New("it is empty")
	case kind == Joined:
		texts = []string{strings.Join(texts, ",")}
	case kind != Many && len(texts) > 1:
		return errors.New("it takes one value")
	case kind == Path && !filepath.IsAbs(texts[0]):
		texts[0] = filepath.Join(filepath.Dir(s.file), texts[0])
	}
	if flags.Changed(key) {
		return nil
	}
	for _, text := range texts {
		if err := flags.Set(key, text); err != nil {
			return cmp.Or(errors.Unwrap(err), err) // pflag's own words quote the value
		}
	}
	return nil
}

// items returns the items of a list, or the node itself.
func items(node *yaml.Node) (all []*yaml.Node) {
	if node = cmp.Or(node.Alias, node); isNull(node) {
		return nil
	} else if node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}
	}
	for _, item := range node.Content {
		all = append(all, cmp.Or(item.Alias, item))
	}
	return all
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }
