package kb

import (
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
)

// A term is the stem of a word, or the stems of two neighbours. A pair keeps
// the small words that mean something only together, as in "group by".
type term struct{ first, second string }

// A lexicon remembers how each word stems, since that is the slow part of a search.
type lexicon map[string]stems

type stems struct {
	whole   string
	telling []string // of the word and its parts, without the likes of "the"
}

// terms returns the terms of a text's words, and those of its pairs of words.
func (l lexicon) terms(text string) (words, pairs []term) {
	var previous string
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		stems := l.stem(word)
		for _, stem := range stems.telling {
			words = append(words, term{first: stem})
		}
		if previous != "" {
			pairs = append(pairs, term{previous, stems.whole})
		}
		previous = stems.whole
	}
	return words, pairs
}

func (l lexicon) stem(word string) stems {
	s, known := l[word]
	if !known {
		s.whole = english.Stem(word, false)
		for _, part := range humps(word) {
			if !english.IsStopWord(strings.ToLower(part)) {
				s.telling = append(s.telling, english.Stem(part, false))
			}
		}
		l[word] = s
	}
	return s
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
