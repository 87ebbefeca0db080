package kb

import (
	"bytes"
	"encoding/binary"
	"iter"
)

// A finder looks for many literals at once, without reading every byte. A
// literal of at least shortestLiteral bytes covers a whole gram at one of every
// stride positions, so only those are sampled.
type finder struct {
	literals [][]byte
	// slots maps the hash of a gram to its place in candidates, or to 0.
	slots      [1 << 16]uint16
	candidates [][]candidate
}

const (
	gramSize        = 6
	stride          = 4
	shortestLiteral = gramSize + stride - 1
	wordSize        = 8 // a gram is cut from a word that is read in one go
)

// A candidate is a literal that has some gram at this offset.
type candidate struct{ literal, offset int }

func newFinder(literals [][]byte) *finder {
	f := &finder{literals: literals, candidates: make([][]candidate, 1)}
	for i, literal := range literals {
		for offset := range stride {
			slot := &f.slots[hashGram(padded(literal[offset:]))]
			if *slot == 0 {
				*slot, f.candidates = uint16(len(f.candidates)), append(f.candidates, nil)
			}
			f.candidates[*slot] = append(f.candidates[*slot], candidate{i, offset})
		}
	}
	return f
}

// all yields the position of each occurrence, and the index of its literal.
func (f *finder) all(text []byte) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for at := f.skip(text, 0); at+gramSize <= len(text); at = f.skip(text, at+stride) {
			for _, c := range f.candidates[f.slots[hashGram(padded(text[at:]))]] {
				start := at - c.offset
				if start >= 0 && bytes.HasPrefix(text[start:], f.literals[c.literal]) && !yield(start, c.literal) {
					return
				}
			}
		}
	}
}

// skip passes the samples that no literal has. Nearly all the time goes here.
func (f *finder) skip(text []byte, at int) int {
	for at+wordSize <= len(text) && f.slots[hashGram(binary.LittleEndian.Uint64(text[at:]))] == 0 {
		at += stride
	}
	return at
}

func hashGram(word uint64) uint16 {
	const goldenRatio = 0x9E3779B97F4A7C15
	return uint16(word << (8 * (wordSize - gramSize)) * goldenRatio >> 48)
}

// padded reads a word from text that may be shorter than one.
func padded(text []byte) uint64 {
	var word [wordSize]byte
	copy(word[:], text)
	return binary.LittleEndian.Uint64(word[:])
}
