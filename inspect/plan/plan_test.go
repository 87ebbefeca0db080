package plan

import (
	"hash/crc32"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/txn"
)

var (
	now    = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	orders = inspect.Partition{Topic: "orders"}
)

// A scene is a cluster and a checkpoint.
type scene struct {
	*txn.Snapshot
	held *checkpoint.Checkpoint
}

func pid(id string) int64 { return int64(crc32.ChecksumIEEE([]byte(id))) }

func emptyScene() *scene {
	return &scene{Snapshot: &txn.Snapshot{
		Query:   txn.Query{MaxAge: 5 * time.Minute},
		Samples: []txn.Sample{{At: now, IDs: map[string]txn.Entry{}, Writes: map[txn.Writer]txn.Write{}}},
		Bounds:  map[inspect.Partition]inspect.Bounds{orders: {End: 1000}},
	}}
}

// with puts an id in a state that it entered so many minutes ago, in the latest sample.
func (s *scene) with(id string, state txn.State, epoch int16, minutes int) *scene {
	sample := s.Samples[len(s.Samples)-1]
	e := txn.Entry{ID: id, State: state, ProducerID: pid(id), Epoch: epoch, Timeout: time.Hour}
	if state != txn.Empty {
		e.Start = now.Add(-time.Duration(minutes) * time.Minute)
	}
	w := txn.Writer{ProducerID: e.ProducerID, Partition: orders}
	if delete(sample.Writes, w); state.Open() {
		e.Partitions = []inspect.Partition{orders}
		sample.Writes[w] = txn.Write{Writer: w, Epoch: epoch, StartOffset: int64(1000 - minutes), LastTimestamp: e.Start.UnixMilli()}
	}
	sample.IDs[id] = e
	return s
}

// later adds a sample in which nothing has changed yet.
func (s *scene) later() *scene {
	last := s.Samples[len(s.Samples)-1]
	s.Samples = append(s.Samples, txn.Sample{At: last.At.Add(5 * time.Second), IDs: maps.Clone(last.IDs), Writes: maps.Clone(last.Writes)})
	return s
}

func (s *scene) edit(id string, change func(*txn.Entry, *txn.Write)) *scene {
	sample, key := s.Samples[len(s.Samples)-1], txn.Writer{ProducerID: pid(id), Partition: orders}
	e, w := sample.IDs[id], sample.Writes[key]
	change(&e, &w)
	sample.IDs[id], sample.Writes[key] = e, w
	return s
}

func (s *scene) promising(id string, epoch int16) *scene {
	s.held = &checkpoint.Checkpoint{
		ID: 7, Path: "/job/chk-7/_metadata", Latest: true, Prefixes: []string{"p"},
		Transactions: []checkpoint.Transaction{{ID: id, ProducerID: pid(id), Epoch: epoch}},
	}
	return s
}

// crashed is a job that died after it had committed checkpoint 7. Its next transaction, p-0-8, is safe to abort.
func crashed() *scene {
	return emptyScene().with("p-0-6", txn.CompleteCommit, 0, 12).with("p-0-7", txn.CompleteCommit, 0, 11).
		with("p-0-8", txn.Ongoing, 0, 10).promising("p-0-7", 0)
}

// pooled is the same under POOLING, where p-0-1 is safe to abort.
func pooled() *scene {
	s := emptyScene().with("p-0-0", txn.CompleteCommit, 4, 11).with("p-0-1", txn.Ongoing, 4, 10).promising("p-0-0", 4)
	s.held.Pooling = []string{"p"}
	return s
}

func app(id string) *scene { return emptyScene().with(id, txn.Ongoing, 0, 10) }

func changed(s *scene, change func(*scene)) *scene {
	change(s)
	return s
}

var unreadable = []checkpoint.Unreadable{{Operator: "sink", Content: checkpoint.Transactions}}

// A gate says what lets an abort through.
type gate int

const (
	confirmation gate = iota
	acceptDataLoss
	nothing
)

func TestAbort(t *testing.T) {
	prefix, id := AbortRequest{Prefix: "p"}, func(id string) AbortRequest { return AbortRequest{ID: id} }
	partition := AbortRequest{Partition: orders}
	hang := func(owner txn.State, ownerEpoch int16, doubt txn.Doubt) *scene {
		s := emptyScene()
		s.Orphans = []txn.Orphan{{
			Write: txn.Write{Writer: txn.Writer{ProducerID: pid("p-0-7"), Partition: orders}},
			Owner: txn.Entry{ID: "p-0-7", State: owner, Epoch: ownerEpoch}, Doubt: doubt,
		}}
		return s
	}
	stamped := func(ago time.Duration) func(*txn.Entry, *txn.Write) {
		return func(_ *txn.Entry, w *txn.Write) { w.LastTimestamp = now.Add(-ago).UnixMilli() }
	}
	for name, tc := range map[string]struct {
		*scene
		request AbortRequest
		needs   gate
		reason  string
	}{
		"silent, not Flink's":       {app("billing"), id("billing"), confirmation, "not Flink's"},
		"young":                     {emptyScene().with("billing", txn.Ongoing, 0, 4), id("billing"), acceptDataLoss, "may be running"},
		"written a minute ago":      {app("billing").edit("billing", stamped(time.Minute)), id("billing"), acceptDataLoss, "may be running"},
		"its clock is a bit ahead":  {app("billing").edit("billing", stamped(-time.Second)), id("billing"), acceptDataLoss, "may be running"},
		"stamped far in the future": {app("billing").edit("billing", stamped(-time.Hour)), id("billing"), confirmation, ""},
		"written while watched": {
			app("billing").later().edit("billing", func(_ *txn.Entry, w *txn.Write) { w.LastSequence++ }), id("billing"), acceptDataLoss, "is running",
		},
		"legacy with a prefix": {app("orders-3"), id("orders-3"), acceptDataLoss, "FlinkKafkaProducer"},
		"legacy by default": {
			app("Sink: out-b345c489abaa915cf5b58fc693109f4a-4"), id("Sink: out-b345c489abaa915cf5b58fc693109f4a-4"), acceptDataLoss, "FlinkKafkaProducer",
		},
		"two-phase": {
			app("billing").edit("billing", func(e *txn.Entry, _ *txn.Write) { e.Timeout = (1<<31 - 1) * time.Millisecond }), id("billing"), acceptDataLoss, "two-phase",
		},

		"not held":             {crashed(), prefix, confirmation, "does not hold it"},
		"not held, by id":      {crashed(), id("p-0-8"), confirmation, "does not hold it"},
		"held":                 {crashed().with("p-0-7", txn.Ongoing, 0, 11), id("p-0-7"), acceptDataLoss, "aborting it loses them"},
		"a sibling is held":    {crashed().with("p-0-7", txn.Ongoing, 0, 11), prefix, acceptDataLoss, ""},
		"another prefix is":    {crashed().with("p-eu-0-1", txn.Ongoing, 0, 1), prefix, confirmation, ""},
		"no checkpoint":        {changed(crashed(), func(s *scene) { s.held = nil }), prefix, acceptDataLoss, "--checkpoint"},
		"another job's":        {changed(crashed(), func(s *scene) { s.held.Prefixes = []string{"p-eu"} }), prefix, acceptDataLoss, "another job's"},
		"unreadable":           {changed(crashed(), func(s *scene) { s.held.Unreadable = unreadable }), prefix, acceptDataLoss, "cannot be read"},
		"a newer one":          {changed(crashed(), func(s *scene) { s.held.Newer = "/job/chk-8" }), prefix, acceptDataLoss, "newer checkpoint"},
		"a later commit":       {crashed().with("p-0-8", txn.CompleteCommit, 0, 10).with("p-0-9", txn.Ongoing, 0, 9), prefix, acceptDataLoss, "since committed p-0-8"},
		"on another subtask":   {crashed().with("p-1-8", txn.CompleteCommit, 0, 10), prefix, acceptDataLoss, "since committed p-1-8"},
		"an earlier run's":     {crashed().with("p-3-900", txn.CompleteCommit, 0, 5000), prefix, confirmation, ""},
		"a later run's commit": {crashed().with("p-0-1", txn.CompleteCommit, 1, 9), prefix, acceptDataLoss, "since committed p-0-1"},
		"a later run's first":  {crashed().with("p-0-1", txn.Ongoing, 1, 9), id("p-0-1"), acceptDataLoss, "different runs"},
		"another cluster's":    {crashed().with("p-0-7", txn.Absent, 0, 0), prefix, acceptDataLoss, "another cluster's"},
		"a run from an earlier one": {
			crashed().with("p-0-7", txn.Ongoing, 2, 11), id("p-0-8"), acceptDataLoss, "p-0-7 has been used again",
		},
		"a restore from this one": {crashed().with("p-0-7", txn.Empty, 2, 0), prefix, confirmation, ""},
		"a file by itself":        {changed(crashed(), func(s *scene) { s.held.Latest = false }), prefix, confirmation, ""},
		"and a successor": {
			changed(crashed().with("p-0-9", txn.Empty, 0, 0), func(s *scene) { s.held.Latest = false }), prefix, acceptDataLoss, "job's own directory",
		},
		"a successor, and the directory": {crashed().with("p-0-9", txn.Empty, 0, 0), prefix, confirmation, ""},
		"another subtask is young":       {crashed().with("p-1-8", txn.Ongoing, 0, 1), id("p-0-8"), acceptDataLoss, "may be running"},
		"another subtask wrote lately": {
			crashed().with("p-1-8", txn.Ongoing, 0, 10).edit("p-1-8", stamped(time.Minute)), id("p-0-8"), acceptDataLoss, "may be running",
		},
		"its other sink is busy": {
			changed(crashed().with("q-0-8", txn.Ongoing, 0, 1), func(s *scene) { s.held.Prefixes = []string{"p", "q"} }), prefix, acceptDataLoss, "may be running",
		},
		"an idle job checkpoints": {crashed().with("p-0-9", txn.Absent, 0, 0).later().with("p-0-9", txn.Empty, 0, 0), prefix, acceptDataLoss, "is running"},

		"pooled":                       {pooled(), prefix, confirmation, ""},
		"pooled, a file by itself":     {changed(pooled(), func(s *scene) { s.held.Latest = false }), prefix, acceptDataLoss, "job's own directory"},
		"pooled, died in a checkpoint": {pooled().with("p-0-0", txn.Ongoing, 6, 9), prefix, confirmation, ""},
		"pooled, reused many times":    {pooled().with("p-0-0", txn.Ongoing, 40, 9), prefix, acceptDataLoss, "used again"},
		"pooled, a later commit":       {pooled().with("p-0-1", txn.CompleteCommit, 4, 10).with("p-0-0", txn.Ongoing, 5, 9), prefix, acceptDataLoss, "went on"},
		"pooled, nothing held":         {changed(pooled(), func(s *scene) { s.held.Transactions = nil }), prefix, acceptDataLoss, "holds none"},

		"preparing":     {emptyScene().with("billing", txn.PrepareCommit, 0, 10), id("billing"), nothing, "outcome is decided"},
		"ended":         {crashed(), id("p-0-7"), nothing, "CompleteCommit"},
		"unknown":       {crashed(), id("typo"), nothing, "no such"},
		"a gap":         {changed(crashed(), func(s *scene) { s.Unread = []inspect.Gap{{}} }), prefix, nothing, "Not everything"},
		"hidden topics": {app("billing").edit("billing", func(e *txn.Entry, _ *txn.Write) { e.Partitions = nil }), id("billing"), nothing, "hidden"},

		"a hang":                  {hang(txn.Absent, 0, txn.Proven), partition, confirmation, "hangs"},
		"a hang of an idle id":    {hang(txn.Empty, 0, txn.Proven), partition, confirmation, "fenced first"},
		"a hang of an open id":    {hang(txn.Ongoing, 0, txn.Proven), partition, nothing, "End that one first"},
		"a hang of an old epoch":  {hang(txn.Ongoing, 1, txn.Proven), partition, confirmation, "hangs"},
		"a promised hang":         {hang(txn.Empty, 0, txn.Proven).promising("p-0-7", 0), partition, acceptDataLoss, "promised"},
		"ACLs unread":             {changed(hang(txn.Empty, 0, txn.Proven), func(s *scene) { s.ACLsUnread = true }), partition, acceptDataLoss, "DENY"},
		"only a DENY rule is due": {hang(txn.Absent, 0, txn.DoubtDenyRule), partition, acceptDataLoss, "DENY"},
		"unverified":              {hang(txn.Absent, 0, txn.DoubtCoordinator), partition, nothing, "Cannot tell"},
		"no hang, but a zombie":   {app("billing"), partition, nothing, "oldest open transaction is billing"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, accepted := range []bool{false, true} {
				tc.request.AcceptDataLoss = accepted
				p := tc.request.Plan(tc.Snapshot, tc.held)
				want := Refused
				if tc.needs == confirmation || tc.needs == acceptDataLoss && accepted {
					want = Planned
				}
				require.NotEmpty(t, p.Actions)
				require.Equal(t, len(p.Actions), p.Count(want), "%+v", p.Actions)
				assert.Contains(t, p.Actions[0].Reason, tc.reason)
				assert.Equal(t, want == Planned && tc.needs == acceptDataLoss, slices.ContainsFunc(p.Actions, func(a Action) bool { return a.Forced }))
			}
		})
	}
}

func TestCommit(t *testing.T) {
	// The job died a minute ago, before it committed checkpoint 7.
	owing := func() *scene {
		return emptyScene().with("p-0-6", txn.CompleteCommit, 0, 3).with("p-0-7", txn.Ongoing, 0, 2).
			with("p-0-8", txn.Ongoing, 0, 1).promising("p-0-7", 0)
	}
	p := CommitRequest{}.Plan(owing().Snapshot, owing().held)
	require.Len(t, p.Actions, 1)
	assert.Equal(t, Planned, p.Actions[0].Outcome)
	assert.Equal(t, "p-0-7", p.Actions[0].Entry.ID)
	assert.Equal(t, []string{"p-0-8"}, p.Leaves)

	twoSinks := owing().with("p-0-8", txn.Empty, 0, 0).with("q-0-8", txn.Ongoing, 0, 1)
	twoSinks.held.Prefixes = []string{"p", "q"}
	assert.Contains(t, CommitRequest{}.Plan(twoSinks.Snapshot, twoSinks.held).Next, "q", "the other sink still blocks readers")

	for name, s := range map[string]*scene{
		"committed":                      crashed(),
		"the id has a later transaction": pooled().with("p-0-0", txn.Ongoing, 5, 9),
		"another cluster's, and a producer id in common": changed(crashed(), func(s *scene) {
			s.held.Transactions = []checkpoint.Transaction{{ID: "p-0-900", ProducerID: pid("p-0-8")}}
			s.held.ID = 900
		}),
	} {
		assert.Empty(t, CommitRequest{}.Plan(s.Snapshot, s.held).Actions, name)
	}

	for reason, s := range map[string]*scene{
		"is running":       owing().later().edit("p-0-8", func(_ *txn.Entry, w *txn.Write) { w.LastSequence++ }),
		"newer checkpoint": changed(owing(), func(s *scene) { s.held.Newer = "/job/chk-8" }),
		"since committed":  owing().with("p-1-8", txn.CompleteCommit, 0, 1),
		"cannot be read":   changed(owing(), func(s *scene) { s.held.Unreadable, s.held.Transactions = unreadable, nil }),
		"Not everything":   changed(owing(), func(s *scene) { s.Unread = []inspect.Gap{{}} }),
		"no exactly-once":  changed(owing(), func(s *scene) { s.held = &checkpoint.Checkpoint{} }),
	} {
		p := CommitRequest{}.Plan(s.Snapshot, s.held)
		require.Len(t, p.Actions, 1, reason)
		assert.Equal(t, Refused, p.Actions[0].Outcome)
		assert.Contains(t, p.Actions[0].Reason, reason)
	}
}

func TestRecheckCancelsThePlanOnAnyChange(t *testing.T) {
	const target = "p-0-8"
	edit := func(change func(*txn.Entry, *txn.Write)) func(*scene) {
		return func(s *scene) { s.edit(target, change) }
	}
	for name, change := range map[string]func(*scene){
		"nothing":            func(*scene) {},
		"producer id":        edit(func(e *txn.Entry, _ *txn.Write) { e.ProducerID++ }),
		"epoch":              edit(func(e *txn.Entry, _ *txn.Write) { e.Epoch++ }),
		"start":              edit(func(e *txn.Entry, _ *txn.Write) { e.Start = e.Start.Add(time.Millisecond) }),
		"sequence":           edit(func(_ *txn.Entry, w *txn.Write) { w.LastSequence++ }),
		"a gap":              func(s *scene) { s.Unread = []inspect.Gap{{}} },
		"the job restarts":   func(s *scene) { s.with("p-0-7", txn.Empty, 1, 0) },
		"a newer checkpoint": func(s *scene) { s.held.Newer = "/job/chk-8" },
		"the cluster":        func(s *scene) { s.ClusterID = "another" },
	} {
		for _, accepted := range []bool{false, true} {
			s, request := crashed().with("p-1-8", txn.Ongoing, 0, 10), AbortRequest{Prefix: "p", AcceptDataLoss: accepted}
			p := request.Plan(s.Snapshot, s.held)
			change(s.later())
			p.Recheck(request.Plan(s.Snapshot, s.held))
			assert.Equal(t, map[bool]int{true: 2}[name == "nothing"], p.Count(Planned), name)
		}
	}
}

func TestOnlyEndingTheOldestTransactionUnblocks(t *testing.T) {
	s := app("billing").with("audit", txn.Ongoing, 0, 20)
	s.Commits = map[string]map[inspect.Partition]int64{"readers": {orders: 0}}
	assert.Empty(t, AbortRequest{ID: "billing"}.Plan(s.Snapshot, nil).Unblocks)
	assert.Equal(t, []string{"readers"}, AbortRequest{ID: "audit"}.Plan(s.Snapshot, nil).Unblocks)
}
