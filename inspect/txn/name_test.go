package txn

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const operatorID = "cbc357ccb763df2852fee8c4fc7d55f2"

func TestParseName(t *testing.T) {
	for id, want := range map[string]Name{
		"orders-prod-3-812":              {"orders-prod", 3, 812},
		"orders-1-0-7":                   {"orders-1", 0, 7},
		"orders--0-0":                    {"orders-", 0, 0},
		"orders-7":                       {},
		"orders-01-7":                    {},
		"orders-+1-7":                    {},
		"orders-1-":                      {},
		"-1-7":                           {},
		"p-2147483648-1":                 {},
		"Sink: out-" + operatorID + "-4": {},
	} {
		got, ok := ParseName(id)
		assert.Equal(t, want, got, id)
		assert.Equal(t, want != Name{}, ok, id)
	}
	assert.True(t, isLegacy("Sink: out-"+operatorID+"-4"))
	assert.False(t, isLegacy("orders-3-4"))
}

func FuzzParseName(f *testing.F) {
	f.Add("orders-1-0-7")
	f.Add("a-" + operatorID + "-4")
	f.Fuzz(func(t *testing.T, id string) {
		if name, ok := ParseName(id); ok {
			require.Equal(t, id, name.String())
		}
	})
}

// A broker that applies the pattern must keep whatever the census would have kept without it.
func TestPatternKeepsEveryIDThatTheCensusNeeds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string {
		var w strings.Builder
		for range 1 + random.IntN(4) {
			w.WriteString([]string{"a", "-", "1", ".", "é", "(", "\n"}[random.IntN(7)])
		}
		return w.String()
	}
	kept := 0
	for range 300 {
		q := Query{Prefixes: []string{word(), word()}}
		pattern := regexp.MustCompile("^(?:" + q.Pattern() + ")$")
		for range 50 {
			id := word() + []string{"", "-0-1"}[random.IntN(2)]
			census := Census{Prefixes: map[string]*Listing{}}
			if census.Add(q, id, Empty); len(census.Prefixes)+len(census.Strangers) > 0 {
				kept++
				require.True(t, pattern.MatchString(id), "%q under %q", id, q.Prefixes)
			}
		}
	}
	assert.Greater(t, kept, 500)
}

// The first record of a transaction falls anywhere in its interval, or never comes.
func TestIntervalIsWithinATenthUnderSparseTrafficAndAnOutage(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		var listing strings.Builder
		outageAt := random.IntN(60)
		for n := range 60 {
			start := time.Duration((float64(n) + random.Float64()) * float64(time.Minute))
			if n > outageAt {
				start += 3 * time.Hour
			}
			if random.IntN(2) == 0 {
				listing.WriteString("p-0-" + strconv.Itoa(n+1) + " CompleteCommit start=" + start.String() + "\n")
			}
		}
		require.InEpsilon(t, 60, sinkIn(Query{}, parseListing(t, listing.String())).Interval.Seconds(), 0.1, listing.String())
	}
}
