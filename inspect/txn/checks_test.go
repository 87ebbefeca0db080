package txn

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/fkinspect/inspect"
)

// history30s is a job that checkpointed every 30 seconds, up to a transaction that it opened at time 0.
const history30s = `
	p-0-5 CompleteCommit start=-90s
	p-0-6 CompleteCommit start=-60s
	p-0-7 CompleteCommit start=-30s
	p-0-8 Ongoing start=0s timeout=1h topic=t sequence=4
`

type table map[string]struct {
	query   Query
	listing string
	want    []string
}

func (cases table) run(t *testing.T) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, findings(snapshotOf(c.query, parseListing(t, c.listing))))
		})
	}
}

func TestOngoingTransactions(t *testing.T) {
	table{
		"within three intervals":   {listing: "at 89s" + history30s},
		"past three intervals":     {listing: "at 91s" + history30s, want: []string{"txn-zombie info suspected"}},
		"and five minutes":         {listing: "at 301s" + history30s, want: []string{"txn-zombie critical suspected"}},
		"max-age replaces both":    {Query{MaxAge: 10 * time.Second}, "at 11s" + history30s, []string{"txn-zombie critical suspected"}},
		"max-age can be longer":    {query: Query{MaxAge: 20 * time.Minute}, listing: "at 10m" + history30s},
		"on another topic":         {query: Query{Topics: []string{"other"}}, listing: "at 10m" + history30s},
		"still being written":      {listing: "at 6m" + history30s + "at 361s\n p-0-8 Ongoing start=0s topic=t sequence=5", want: []string{"txn-overdue warning confirmed"}},
		"idle, checkpoints fail":   {listing: "at 6m" + history30s + "at 361s\n p-0-9 Empty", want: []string{"txn-overdue warning confirmed"}},
		"busy, checkpoints fail":   {listing: "at 6m" + history30s + "p-0-20 Ongoing start=350s", want: []string{"txn-overdue warning suspected"}},
		"committed while watched":  {listing: "at 6m" + history30s + "at 361s\n p-0-8 CompleteCommit start=0s"},
		"no neighbours, young":     {listing: "at 299s\n ledger Ongoing start=0s"},
		"no neighbours, old":       {listing: "at 301s\n ledger Ongoing start=0s", want: []string{"txn-zombie critical suspected"}},
		"the local clock is early": {listing: "at -10m" + history30s},
		"no interval, Flink's":     {listing: "at 6m\n p-0-1 Ongoing start=0s timeout=1h", want: []string{"txn-zombie info suspected"}},
		"and past any usual one":   {listing: "at 15m\n p-0-1 Ongoing start=0s timeout=1h", want: []string{"txn-zombie critical suspected"}},
		"an outage is no interval": {listing: "at 45m\n p-0-0 CompleteCommit start=-10h\n p-0-1 Ongoing start=0s timeout=1h", want: []string{"txn-zombie critical suspected"}},
		"stuck while watched":      {listing: "at 6m" + history30s + "at 361s\n p-0-8 PrepareCommit start=0s\n at 365s", want: []string{"txn-stuck critical confirmed"}},
		"caught as it commits":     {listing: "at 6m" + history30s + "at 365s\n p-0-8 PrepareCommit start=0s"},
		"ten-minute checkpoints": {listing: `at 12m
			p-0-6 CompleteCommit start=-20m
			p-0-7 CompleteCommit start=-10m
			p-0-8 Ongoing start=0s timeout=1h`},
		"a timeout is no sign of life": {listing: `at 899s
			p-0-1 Ongoing start=0s
			p-1-1 Ongoing start=0s timeout=1h
			at 902s
			p-0-1 CompleteAbort epoch=1 start=0s`, want: []string{"txn-zombie critical suspected", "txn-timed-out warning confirmed"}},
	}.run(t)
}

func TestTransactionsLeftBehind(t *testing.T) {
	const scaledDown = `
		p-1-8 Ongoing start=0s
		p-0-9 CompleteCommit start=10s
		p-0-10 CompleteCommit start=20s
		p-0-11 CompleteCommit start=30s
	`
	table{
		"a later one is committed": {listing: "at 40s" + history30s + "p-0-9 CompleteCommit start=30s\n at 42s", want: []string{"txn-zombie critical confirmed"}},
		"but in one listing only":  {listing: "at 40s" + history30s + "p-0-9 CompleteCommit start=30s"},
		"a later one is open":      {listing: "at 40s" + history30s + "p-0-9 Ongoing start=30s\n at 42s"},
		"its subtask is gone":      {listing: "at 29s" + scaledDown + "p-0-12 CompleteCommit start=40s\n at 45s", want: []string{"txn-zombie critical confirmed"}},
		"it missed a notification": {listing: "at 25s" + scaledDown + "at 29s"},
		"a pool from 0":            {listing: "at 40s\n tx-1-0 Ongoing start=0s\n tx-1-1 CompleteCommit start=39s\n at 42s"},
		"a slow pool from 1":       {listing: "at 4s\n tx-1-1 Ongoing start=0s timeout=1m\n tx-1-2 CompleteCommit start=3s timeout=1m\n at 9s"},
		"a pool from 1":            {listing: "at 40s\n tx-1-1 Ongoing start=0s\n tx-1-2 CompleteCommit start=39s\n at 42s\n tx-1-2 CompleteCommit start=41s"},
	}.run(t)
}

func TestStuckAndExpiring(t *testing.T) {
	const preparing = "\n app PrepareCommit start=0s timeout=1m\n"
	table{
		"stuck":                    {listing: "at 1s" + preparing + "at 3s", want: []string{"txn-stuck critical confirmed"}},
		"caught in another commit": {listing: "at 1s" + preparing + "at 3s\n app PrepareCommit start=2s"},
		"one sample":               {listing: "at 1s" + preparing},
		"one sample, old":          {listing: "at 6m" + preparing, want: []string{"txn-stuck critical suspected"}},
		"79% of the timeout":       {listing: "at 79s\n app Ongoing start=0s timeout=100s"},
		"80% of the timeout":       {listing: "at 80s\n app Ongoing start=0s timeout=100s", want: []string{"txn-expiring warning confirmed"}},
		"Flink would lose records": {listing: "at 80s\n p-0-1 Ongoing start=0s timeout=100s", want: []string{"txn-expiring critical confirmed"}},
		"two-phase":                {query: Query{MaxAge: 999 * time.Hour}, listing: "at 590h\n app Ongoing start=0s timeout=2147483647ms"},
	}.run(t)
}

func TestOnlyAProvenOrphanIsAFinding(t *testing.T) {
	s := snapshotOf(Query{}, parseListing(t, ""))
	write := Write{Writer: Writer{ProducerID: 0, Partition: inspect.Partition{Topic: "t"}}}
	s.Orphans = []Orphan{{Write: write, Doubt: DoubtHidden}}
	assert.Empty(t, findings(s))
	assert.Equal(t, Unverified, Assess(s).Rows()[0].Verdict)

	s.Orphans[0].Doubt = Proven
	f := Checks.Run(Assess(s))[0]
	assert.Equal(t, inspect.Subject{ProducerID: new(int64(0)), Topic: "t", Partition: new(int32(0))}, f.Subject)
	assert.Nil(t, f.Blocked[0].Withheld, "offsets that were not read are not zero")
	assert.Nil(t, f.BlockedGroups)
}
