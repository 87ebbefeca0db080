package kb

import (
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
)

// A lexicon remembers the terms of each word, since stemming is the slow part of a search.
type lexicon map[string][]string

// terms returns the stems of the words that carry meaning.
func (l lexicon) terms(text string) []string {
	var terms []string
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		stems, known := l[word]
		if !known {
			for _, part := range humps(word) {
				if part = strings.ToLower(part); !english.IsStopWord(part) {
					stems = append(stems, english.Stem(part, true))
				}
			}
			l[word] = stems
		}
		terms = append(terms, stems...)
	}
	return terms
}

// humps returns a word, and its parts if it is a Java name: OOMKilled is also OOM and Killed.
func humps(word string) []string {
	parts, letters, start := []string{word}, []rune(word), 0
	for i := 1; i < len(letters)-1; i++ {
		if unicode.IsUpper(letters[i]) && unicode.IsLower(letters[i+1]) {
			parts, start = append(parts, string(letters[start:i])), i
		}
	}
	if start > 0 {
		parts = append(parts, string(letters[start:]))
	}
	return parts
}
