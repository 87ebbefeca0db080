package txn

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func lookUp(t *testing.T, listing string) *Snapshot {
	t.Helper()
	query, _ := LookUp([]string{"p-0-1"}, nil)
	return snapshotOf(query, parseListing(t, listing))
}

func TestFateOfACommitAtEpoch2(t *testing.T) {
	for listing, want := range map[string]Fate{
		"p-0-1 CompleteCommit epoch=3":                       FateCommitted,
		"p-0-1 PrepareCommit epoch=2":                        FateCommitted,
		"p-0-1 CompleteAbort epoch=3":                        FateAborted,
		"p-0-1 CompleteAbort epoch=2":                        FateAborted,
		"p-0-1 CompleteCommit epoch=4":                       FateUnknown, // another writer's
		"p-0-1 Empty epoch=3":                                FateUnknown,
		"p-0-1 CompleteAbort epoch=3\np-0-0 Empty":           FateUnknown, // a reused slot
		"p-0-2 CompleteCommit\np-0-1 CompleteCommit epoch=3": FateUnknown, // another producer id
		"p-0-2 CompleteCommit epoch=3":                       FateUnknown,
	} {
		assert.Equal(t, want, Assess(lookUp(t, listing)).FateOf("p-0-1", 1, 2), listing)
	}
}

func TestTestimony(t *testing.T) {
	const aborted = "at 5m\np-0-1 CompleteAbort start=0s timeout=1m"
	for name, test := range map[string]struct {
		listing string
		marker  time.Duration
		want    []string
	}{
		"aborted at its timeout": {aborted, time.Minute, []string{"transaction-timeout"}},
		"aborted by its job":     {aborted, time.Second, nil},
		"marker unread":          {aborted, 0, nil},
		"about to time out":      {"at 55s\np-0-1 Ongoing start=0s timeout=1m topic=t", 0, []string{"transaction-timeout"}},
		"two writers": {
			"at 2s\np-0-1 Ongoing epoch=2 start=1s topic=t\np-0-2 Ongoing start=1s topic=t", 0, []string{"transactional-id-collision"},
		},
		"another cluster": {"q-0-1 Empty", 0, nil},
	} {
		s := lookUp(t, test.listing)
		if test.marker > 0 {
			s.LastWrites = map[int64]time.Time{1: epoch.Add(test.marker)}
		}
		assert.Equal(t, test.want, slices.Sorted(maps.Keys(Assess(s).Testimony())), name)
	}
}
