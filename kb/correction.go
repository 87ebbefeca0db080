package kb

import (
	"slices"
	"strings"
)

// A Correction says that a setting or a metric does not exist, or has a newer name.
type Correction struct {
	Name string `json:"name"`
	// Deprecated marks an old name that still works. Otherwise the name is invented.
	Deprecated bool `json:"deprecated"`
	// Use is the real name. It is empty if nothing does what the invented one promises.
	Use     string `json:"use,omitempty"`
	Article string `json:"article"`
}

// Correct finds the invented and deprecated names in a text, such as a line of
// configuration. Only whole names count, since some are part of real ones.
func Correct(articles []*Article, text string) []Correction {
	known := map[string]Correction{}
	for _, a := range articles {
		for name, use := range a.Invented {
			known[strings.ToLower(name)] = Correction{Name: name, Use: use, Article: a.ID}
		}
		for name, use := range a.Renamed {
			known[strings.ToLower(name)] = Correction{Name: name, Deprecated: true, Use: use, Article: a.ID}
		}
	}
	var corrections []Correction
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n:=,;?()'\"`", r) }) {
		name := strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(word, "-D"), "."))
		if correction, ok := known[name]; ok && !slices.Contains(corrections, correction) {
			corrections = append(corrections, correction)
		}
	}
	return corrections
}
