package kb

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzFinderAgreesWithAPlainSearch(f *testing.F) {
	literals := [][]byte{[]byte("OOMKilled"), []byte("aaaaaaaaaa"), []byte("Killed by the OOMKilled")}
	for _, seed := range []string{"OOMKilled", ".OOMKilled", "..OOMKilled.", "...Killed by the OOMKilled", "aaaaaaaaaaaaaaa", "OOMKille", ""} {
		f.Add([]byte(seed))
	}
	finder := newFinder(literals)
	f.Fuzz(func(t *testing.T, text []byte) {
		var want, got [][2]int
		for at := range text {
			for i, literal := range literals {
				if bytes.HasPrefix(text[at:], literal) {
					want = append(want, [2]int{at, i})
				}
			}
		}
		for at, i := range finder.all(text) {
			got = append(got, [2]int{at, i})
		}
		assert.ElementsMatch(t, want, got)
	})
}
