package txn

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEarlierRunsSettleWhatOneLookSuspects(t *testing.T) {
	const grown = "p-0-8 Ongoing start=0s timeout=1h topic=t sequence=5"
	for name, c := range map[string]struct {
		runs []string
		want []string // of the last run
	}{
		"one look":               {[]string{"at 6m" + history30s}, []string{"txn-zombie critical suspected"}},
		"silence proves nothing": {[]string{"at 6m" + history30s, "at 7m" + history30s}, []string{"txn-zombie critical suspected"}},
		"a rare write":           {[]string{"at 6m" + history30s, "at 7m" + history30s + grown}, []string{"txn-overdue warning confirmed"}},
		"counts in the next run too": {
			[]string{"at 6m" + history30s, "at 7m" + history30s + grown, "at 8m" + history30s + grown}, []string{"txn-overdue warning confirmed"},
		},
		"but not for ever": {
			[]string{"at 6m" + history30s, "at 7m" + history30s + grown, "at 9m" + history30s + grown}, []string{"txn-zombie critical suspected"},
		},
		"a commit that does not end": {
			[]string{"at 10s\n a PrepareCommit start=0s", "at 40s\n a PrepareCommit start=0s"}, []string{"txn-stuck critical confirmed"},
		},
		"two commits, each caught in flight": {[]string{"at 10s\n a PrepareCommit start=0s", "at 40s\n a PrepareCommit start=30s"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			var snapshot *Snapshot
			var memory Memory
			for _, listing := range c.runs {
				snapshot = snapshotOf(Query{Earlier: memory}, parseListing(t, listing))
				memory = Assess(snapshot).Remember()
			}
			assert.Equal(t, c.want, findings(snapshot))
		})
	}
}
