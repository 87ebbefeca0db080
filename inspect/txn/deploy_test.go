package txn

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/fkinspect/inspect"
)

// stoppedAt0 is a job that checkpointed every minute, and was stopped with a savepoint at time 0.
const stoppedAt0 = `
	p-0-6 CompleteCommit start=-2m
	p-0-7 CompleteCommit start=-1m
	p-0-8 CompleteCommit start=0s
	p-0-9 Empty
`

var (
	plain, upgrade = gate(Deploy{}), gate(Deploy{Upgrade: true})

	stopped   = []string{"prefix-in-use info confirmed"}
	unsettled = []string{"prefix-in-use critical suspected"}
)

func TestLifeOfAPrefix(t *testing.T) {
	table{
		"unused":                        {query: plain},
		"unused, to upgrade":            {upgrade, "", []string{"prefix-unknown warning confirmed"}},
		"stopped three intervals ago":   {plain, "at 181s" + stoppedAt0, stopped},
		"stopped just now":              {plain, "at 179s" + stoppedAt0, unsettled},
		"stopped just now, to upgrade":  {query: upgrade, listing: "at 1s" + stoppedAt0},
		"idle ever since":               {plain, "at 60m" + stoppedAt0 + "p-0-68 Empty", unsettled},
		"idle for an hour, then gone":   {plain, "at 2h" + stoppedAt0 + "p-0-68 Empty", stopped},
		"restored a day later and idle": {plain, "at 24h" + stoppedAt0 + "p-0-9 Empty epoch=2\n p-0-10 Empty", unsettled},
		"and seen to checkpoint":        {plain, "at 24h" + stoppedAt0 + "at 24h0m1s\n p-0-10 Empty", []string{"prefix-in-use critical confirmed"}},
		"a burst across a barrier":      {plain, "at 11m\n p-0-3 CompleteCommit start=-2s\n p-0-4 CompleteCommit start=0s\n p-0-5 Empty\n at 665s", unsettled},
		"the new job's interval":        {gate(Deploy{Interval: 10 * time.Second}), "at 10m\n p-0-3 CompleteCommit start=0s\n p-0-13 Empty", unsettled},
		"one restore after a stop":      {plain, "at 1m" + stoppedAt0 + "p-0-9 Empty epoch=2\n p-0-10 Empty epoch=1\n p-0-11 Empty", unsettled},
		"moved on from one":             {plain, "at 2m" + history30s + "p-0-9 CompleteCommit start=30s", append([]string{"txn-zombie info suspected"}, unsettled...)},
		"never wrote":                   {plain, "at 0s\n p-0-1 Empty\n at 5s", unsettled},
		"never wrote, watched enough":   {gate(Deploy{Interval: time.Second}), "at 0s\n p-0-1 Empty\n at 5s", stopped},
		"dead for three intervals":      {plain, "at 91s" + history30s, []string{"txn-zombie critical suspected"}},
		"dead, to upgrade":              {upgrade, "at 59m" + history30s, []string{"txn-zombie info suspected", "txn-expiring info confirmed"}},
		"failing checkpoints, upgrade":  {upgrade, "at 6m" + history30s + "at 361s\n p-0-9 Empty", []string{"txn-overdue info confirmed"}},
	}.run(t)
}

func TestAHiddenPrefixIsNeverUnused(t *testing.T) {
	s := snapshotOf(upgrade, parseListing(t, ""))
	s.Census.Partial = map[string]bool{"p": true}
	assert.Empty(t, findings(s))
	assert.Empty(t, Assess(s).PrefixRows())
}

func TestCollisionsThatRealJobsRarelyHoldStill(t *testing.T) {
	const lockstep = "at 1s\n p-0-7 Ongoing epoch=2 start=0s\n p-0-8 Ongoing epoch=0 start=-100ms\n"
	const below = "at 1s\n p-0-5 Ongoing epoch=1 start=0s\n p-0-6 Empty\n p-0-7 Empty\n p-0-8 Empty\n at 2s\n p-0-9 Empty\n at 3s\n"
	const aborted = "at 0s\n p-0-0 Ongoing start=0s\n p-0-1 Empty\n at 1s\n p-0-0 CompleteAbort start=0s\n at 2s\n"
	table{
		"the higher has no input": {upgrade, below + "p-0-6 Ongoing epoch=1 start=2.5s", []string{"prefix-collision critical suspected"}},
		"one job, restarted":      {query: upgrade, listing: below + "p-0-5 Ongoing epoch=3 start=2.5s\n p-0-8 Empty epoch=1\n p-0-9 Empty epoch=1"},
		"aborts around a commit": {
			upgrade, aborted + "p-0-1 CompleteCommit start=1.5s\n at 3s\n p-0-0 CompleteAbort epoch=3 start=2.5s",
			[]string{"prefix-collision critical suspected"},
		},
		"aborts, then a recovery": {query: upgrade, listing: aborted + "p-0-0 CompleteAbort epoch=3 start=1.5s\n at 3s\n p-0-1 CompleteCommit start=2.5s"},
		"lockstep, once":          {upgrade, lockstep, []string{"prefix-collision critical suspected"}},
		"lockstep, twice": {upgrade, lockstep + `at 61s
			p-0-7 CompleteCommit epoch=2 start=0s
			p-0-8 Ongoing epoch=2 start=60s
			p-0-9 Ongoing epoch=0 start=59.9s`, []string{"prefix-collision critical confirmed"}},
		"one job, restarted past a hole": {query: upgrade, listing: `at 1s
			p-0-1 CompleteCommit epoch=1 start=-10s
			p-0-2 Ongoing epoch=1 start=0s
			p-0-900 CompleteCommit start=-30s
			p-0-901 CompleteCommit start=-20s`},
		"one job, rewound to before a skipped checkpoint": {query: upgrade, listing: `at 1s
			p-0-4 CompleteCommit start=-40s
			p-0-5 Ongoing epoch=2 start=0s
			p-0-6 Empty epoch=0
			p-0-7 CompleteCommit start=-10s`},
		"the same prefix twice": {Query{Prefixes: []string{"p", "p"}, Deploy: &Deploy{}}, "", []string{"prefix-collision critical confirmed"}},
		"a pool from 1": {listing: `at 10s
			tx-1-1 Ongoing start=0s timeout=1m
			tx-1-2 Ongoing start=8s timeout=1m
			tx-1-3 Ongoing start=4s timeout=1m`},
		"a pool of producers": {listing: `at 0s
			tx-1-0 Ongoing start=-1s topic=t sequence=1
			tx-1-1 Ongoing start=-2s topic=t sequence=1
			at 1s
			at 2s
			tx-1-0 Ongoing start=-1s topic=t sequence=2
			tx-1-1 Ongoing start=-2s topic=t sequence=2`},
	}.run(t)
}

func TestNames(t *testing.T) {
	orders := func(naming Naming) Query { return Query{Prefixes: []string{"orders"}, Deploy: &Deploy{Naming: naming}} }
	table{
		"a longer prefix":              {orders(""), "orders-eu-0-1 Empty", []string{"prefix-nested info confirmed"}},
		"a longer prefix, POOLING":     {orders(Pooling), "orders-eu-0-1 Empty", []string{"prefix-nested critical confirmed"}},
		"a longer one that is POOLING": {orders(""), "orders2-0-0 Empty", []string{"prefix-nested info confirmed"}},
		"a shorter one":                {orders(Pooling), "order-0-1 Empty", []string{"prefix-nested info confirmed"}},
		"a shorter one, POOLING":       {orders(""), "order-0-0 Empty", []string{"prefix-nested critical confirmed"}},
		"another producer's id":        {query: orders(""), listing: "orders-importer Empty"},
		"the same, POOLING":            {orders(Pooling), "orders-importer Empty", []string{"prefix-nested critical confirmed"}},
		"an unrelated prefix":          {query: orders(Pooling), listing: "ordinals-0-0 Empty"},
		"the default, to deploy":       {Query{Prefixes: []string{"kafka-sink"}, Deploy: &Deploy{}}, "", []string{"prefix-default warning confirmed"}},
		"the default, running":         {Query{}, "kafka-sink-0-1 Ongoing start=0s", []string{"prefix-default info confirmed"}},
	}.run(t)
}

func TestTimeouts(t *testing.T) {
	limits := []BrokerLimits{{Addr: "a", MaxTimeout: 2 * time.Hour}, {Addr: "b", MaxTimeout: 15 * time.Minute}}
	for name, c := range map[string]struct {
		deploy  Deploy
		brokers []BrokerLimits
		want    []string
	}{
		"at the limit":         {Deploy{Timeout: 15 * time.Minute}, limits, nil},
		"over one broker's":    {Deploy{Timeout: time.Hour}, limits, []string{"timeout-over-limit critical confirmed"}},
		"left at the default":  {Deploy{}, limits, []string{"timeout-over-limit info suspected"}},
		"default, high limit":  {Deploy{}, limits[:1], nil},
		"limits unknown":       {Deploy{}, []BrokerLimits{{Addr: "a"}}, nil},
		"five minutes spare":   {Deploy{Timeout: 6 * time.Minute, Interval: time.Minute}, limits, nil},
		"one interval spare":   {Deploy{Timeout: 2 * time.Minute, Interval: time.Minute}, limits, []string{"timeout-too-short warning confirmed"}},
		"shorter than a cycle": {Deploy{Timeout: time.Minute, Interval: 2 * time.Minute}, limits, []string{"timeout-too-short critical confirmed"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := snapshotOf(gate(c.deploy), parseListing(t, ""))
			s.Brokers = c.brokers
			assert.Equal(t, c.want, findings(s))
		})
	}
	short := Checks.Run(Assess(snapshotOf(gate(Deploy{Timeout: 3 * time.Minute, Interval: time.Minute}), parseListing(t, ""))))
	assert.Contains(t, short[0].Summary, "any outage longer than 2m")
}

func TestIDGrowth(t *testing.T) {
	// One subtask every 500 ms makes 1,209,600 ids in a week.
	const fast = "at 1s\n p-0-1 CompleteCommit start=0s\n p-0-2 CompleteCommit start=500ms\n p-0-3 Ongoing start=1s\n"
	table{
		"with --ids":  {Query{AllPrefixes: true}, fast, []string{"prefix-id-growth warning confirmed"}},
		"in the gate": {upgrade, fast, []string{"prefix-id-growth info confirmed"}},
		"slow":        {query: Query{AllPrefixes: true}, listing: "at 1s" + history30s},
	}.run(t)

	s := snapshotOf(Query{AllPrefixes: true}, parseListing(t, fast))
	assert.EqualValues(t, 1_209_600, *Assess(s).PrefixRows()[0].ProjectedIDs)
	s.Brokers = []BrokerLimits{{IDExpiry: 24 * time.Hour}}
	assert.Empty(t, findings(s))
}

func TestAJobThatWritesOtherTopicsIsNotTheOneToUpgrade(t *testing.T) {
	q := upgrade
	q.Topics = []string{"mine"}
	s := snapshotOf(q, parseListing(t, "at 2h"+stoppedAt0+"at 2h1s\n p-0-10 Empty"))
	s.LastWrites = map[int64]time.Time{}
	assert.Equal(t, []string{"prefix-in-use critical confirmed"}, findings(s))

	s.Brokers = []BrokerLimits{{ProducerExpiry: time.Hour}}
	assert.Empty(t, findings(s), "the topic may have forgotten it")
}

func TestALoopIsWatchedForEvenInTheMiddleOfARestart(t *testing.T) {
	const probing = "at 9s" + stoppedAt0 + "p-0-9 Empty epoch=12\n p-0-10 Empty epoch=2\n p-0-11 Empty epoch=1"
	_, unsettled := Assess(snapshotOf(upgrade, parseListing(t, probing))).Unsettled()
	assert.True(t, unsettled)
}

func TestAnUpgradeGetsTheDeadlineOfAJobThatMayBeDown(t *testing.T) {
	a := Assess(snapshotOf(upgrade, parseListing(t, "at 10s"+history30s)))
	assert.Contains(t, a.Conclusion(inspect.Report{}), "if its job is down, restore from state before 2027-01-02T15:00:00Z")
}

func TestAJobWithATransactionOnAnotherTopicHasNotStopped(t *testing.T) {
	s := snapshotOf(Query{AllPrefixes: true, Topics: []string{"other"}}, parseListing(t, "at 10m"+history30s))
	assert.Nil(t, Assess(s).PrefixRows()[0].Live)
}
