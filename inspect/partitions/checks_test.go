package partitions

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/job"
)

var now = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

func ago(d time.Duration) time.Time { return now.Add(-d) }

// A scene is a named group that has read all 100 records of two partitions.
// Each case changes the first, p, and may change the second, sibling.
type scene struct {
	*Snapshot
	p, sibling *Position
}

func newScene() scene {
	position := func(number int32) *Position {
		return &Position{
			Partition: inspect.Partition{Topic: "orders", Number: number},
			Bounds:    &inspect.Bounds{Stable: 100, End: 100}, Committed: 100,
			Backlog: Backlog{Exactness: inspect.Exact, End: 100},
		}
	}
	s := scene{p: position(0), sibling: position(1)}
	s.Snapshot = &Snapshot{
		Query: Query{Groups: []string{"billing"}, MaxLag: 5 * time.Minute, DiscoveryInterval: 5 * time.Minute},
		Now:   now, Groups: []*Group{{Name: "billing", Positions: []*Position{s.p, s.sibling}}},
	}
	return s
}

// unread leaves the position's last records unread, stamped this long ago.
func (p *Position) unread(records int64, age time.Duration) {
	p.Committed = 100 - records
	p.Backlog = Backlog{Records: records, Exactness: inspect.Exact, End: 100, Found: true, Timestamp: ago(age), Stamped: ago(age)}
}

// commits gives the position a history that ends this long ago.
func (p *Position) commits(last, interval time.Duration, stride int64) {
	for i := int64(HistoryDepth - 1); i >= 0; i-- {
		p.History = append(p.History, Commit{At: ago(last + time.Duration(i)*interval), Offset: p.Committed - i*stride})
	}
}

func (s scene) neverRead(age time.Duration) { s.p.unread(100, age); s.p.Committed = NoCommit }

func (s scene) checkpointKnows(positions ...*Position) {
	s.Splits, s.AllSplits = map[inspect.Partition]bool{}, true
	for _, p := range positions {
		s.Splits[p.Partition] = true
	}
}

// checkpoints has Flink say that the group's job checkpoints every ten minutes, and last did this long ago.
func (s scene) checkpoints(last time.Duration) {
	source := &job.Operator{Samples: []job.Sample{{Splits: []job.Split{{Name: "orders-1", Offset: new(int64(99))}}}}}
	j := job.Job{Operators: []*job.Operator{source}, Checkpoints: &job.Checkpoints{Interval: 10 * time.Minute, Last: &job.Checkpoint{Began: ago(last)}}}
	s.Reading = j.Reading()
}

func (s scene) blocked() {
	s.p.Bounds.End = 110
	s.Blockers = map[inspect.Partition]*inspect.Finding{s.p.Partition: {
		Check: "txn-hanging", Severity: inspect.Critical, Confidence: inspect.Confirmed, Subject: inspect.Subject{ProducerID: new(int64(7))},
	}}
}

func (s scene) retains(r Retention) { s.Retention = map[string]Retention{"orders": r} }

// replaying puts the group at the far end of retention, by the broker's clock.
func (s scene) replaying() {
	s.p.unread(50, 9*time.Hour)
	s.p.Backlog.Released = ago(9 * time.Hour)
	s.retains(Retention{Age: 10 * time.Hour})
}

func (s scene) hot() { s.p.Bounds.Stable, s.p.Bounds.End, s.p.Committed = 9000, 9000, 9000 }

const (
	lagging      = "partition-lagging warning suspected"
	undiscovered = "partition-undiscovered critical suspected"
	expiring     = "partition-expiring critical suspected"
)

func TestChecks(t *testing.T) {
	const minute, hour = time.Minute, time.Hour
	for name, c := range map[string]struct {
		stage func(scene)
		want  []string
	}{
		"caught up":            {func(scene) {}, nil},
		"partition unreadable": {func(s scene) { s.p.Bounds, s.p.Committed = nil, NoCommit }, nil},
		"records unreadable":   {func(s scene) { s.p.Committed, s.p.Backlog = 0, Backlog{Records: 100, Exactness: inspect.AtMost} }, nil},

		"undiscovered":                  {func(s scene) { s.neverRead(hour) }, []string{undiscovered}},
		"undiscovered: too new":         {func(s scene) { s.neverRead(4 * minute) }, nil},
		"undiscovered: empty":           {func(s scene) { s.p.Committed = NoCommit }, nil},
		"undiscovered: long checkpoint": {func(s scene) { s.neverRead(9 * minute); s.sibling.commits(8*minute, 10*minute, 5) }, nil},
		"undiscovered: commit arrives":  {func(s scene) { s.neverRead(hour); s.p.Later = []int64{100} }, nil},
		"undiscovered: not Flink's group": {
			func(s scene) { s.neverRead(hour); s.Groups[0].HasMembers = true }, []string{"partition-undiscovered info suspected"},
		},
		"undiscovered: not in the checkpoint": {
			func(s scene) { s.neverRead(hour); s.checkpointKnows(s.sibling) }, []string{"partition-undiscovered critical confirmed"},
		},
		"undiscovered: in the checkpoint":        {func(s scene) { s.neverRead(hour); s.checkpointKnows(s.p, s.sibling) }, []string{lagging}},
		"undiscovered: another job's checkpoint": {func(s scene) { s.neverRead(hour); s.checkpointKnows() }, []string{undiscovered}},
		"undiscovered: checkpoint not read whole": {
			func(s scene) { s.neverRead(hour); s.checkpointKnows(s.sibling); s.AllSplits = false }, []string{undiscovered},
		},

		"lagging": {func(s scene) { s.p.unread(50, hour) }, []string{lagging}},
		"lagging: by the broker's clock": {
			func(s scene) { s.p.unread(1, hour); s.p.Backlog.Released = ago(hour) }, []string{"partition-lagging warning confirmed"},
		},
		"lagging: transaction just committed":     {func(s scene) { s.p.unread(50, hour); s.p.Backlog.Released = ago(minute) }, nil},
		"lagging: one old record":                 {func(s scene) { s.p.unread(1, 24*hour) }, nil},
		"lagging: one old record, group stopped":  {func(s scene) { s.p.unread(1, hour); s.p.commits(2*hour, minute, 1) }, []string{lagging}},
		"lagging: stragglers after fresh records": {func(s scene) { s.p.unread(50, hour); s.p.Passed = ago(minute) }, nil},
		"lagging: records are old on arrival": {
			func(s scene) {
				s.p.unread(50, hour)
				s.Delays = map[inspect.Partition]time.Duration{s.p.Partition: 59 * minute}
			}, nil,
		},
		"lagging: cleared while watched":      {func(s scene) { s.p.unread(50, hour); s.p.Later = []int64{70, 100} }, nil},
		"lagging: advancing slowly":           {func(s scene) { s.p.unread(50, hour); s.p.Later, s.Watched = []int64{51}, minute }, []string{lagging}},
		"lagging: one long checkpoint behind": {func(s scene) { s.p.unread(50, 9*minute); s.p.commits(9*minute, 10*minute, 1) }, nil},
		"lagging: its subtask commits next": {
			func(s scene) {
				s.p.unread(50, 10*minute)
				s.p.commits(10*minute, 10*minute, 1)
				s.sibling.commits(0, 10*minute, 1)
			}, nil,
		},
		"lagging: commit lands during the run": {
			func(s scene) {
				s.p.unread(50, 10*minute)
				s.p.commits(10*minute, 10*minute, 1)
				s.p.History = append(s.p.History[1:], Commit{At: now, Offset: 99})
			}, nil,
		},
		"lagging: long checkpoint overdue":        {func(s scene) { s.p.unread(50, 16*minute); s.p.commits(16*minute, 10*minute, 1) }, []string{lagging}},
		"lagging: one checkpoint of old events":   {func(s scene) { s.p.unread(10, 24*hour); s.p.commits(0, minute, 9) }, nil},
		"lagging: many checkpoints of old events": {func(s scene) { s.p.unread(50, 24*hour); s.p.commits(0, minute, 9) }, []string{lagging}},

		"lagging: Flink knows of long checkpoints":  {func(s scene) { s.p.unread(50, 9*minute); s.checkpoints(9 * minute) }, nil},
		"lagging: the commit trails the checkpoint": {func(s scene) { s.p.unread(50, 10*minute); s.checkpoints(time.Second) }, nil},
		"lagging: those are another job's": {
			func(s scene) { s.p.unread(50, 9*minute); s.checkpoints(9 * minute); s.sibling.Number = 2 }, []string{lagging},
		},
		"lagging: more than a checkpoint behind": {func(s scene) { s.p.unread(50, 16*minute); s.checkpoints(9 * minute) }, []string{lagging}},
		"lagging: Flink's checkpoint is overdue": {func(s scene) { s.p.unread(50, 16*minute); s.checkpoints(16 * minute) }, []string{lagging}},

		"abandoned: far behind, and just stopped": {
			func(s scene) { s.p.unread(50, 9*hour); s.Query.Groups = nil; s.p.commits(15*minute, minute, 1) }, []string{lagging},
		},
		"abandoned: stopped long ago": {
			func(s scene) { s.p.unread(50, 9*hour); s.Query.Groups = nil; s.p.commits(2*hour, minute, 1) }, []string{"partition-lagging info suspected"},
		},
		"abandoned":               {func(s scene) { s.p.unread(50, 9*hour); s.Query.Groups = nil }, []string{"partition-lagging info suspected"}},
		"abandoned: has members":  {func(s scene) { s.p.unread(50, 9*hour); s.Query.Groups, s.Groups[0].HasMembers = nil, true }, []string{lagging}},
		"abandoned: read of late": {func(s scene) { s.p.unread(50, 9*hour); s.Query.Groups, s.sibling.Passed = nil, ago(minute) }, []string{lagging}},

		"stalled": {
			func(s scene) { s.p.unread(50, hour); s.sibling.Later = []int64{101, 102} }, []string{"partition-stalled critical confirmed"},
		},
		"stalled: one checkpoint seen": {
			func(s scene) { s.p.unread(50, hour); s.sibling.Later = []int64{101} }, []string{"partition-stalled critical suspected"},
		},
		"stalled: by its history": {
			func(s scene) { s.p.unread(50, hour); s.p.commits(0, minute, 0); s.sibling.commits(0, minute, 5) },
			[]string{"partition-stalled critical confirmed"},
		},
		"stalled: nothing to read":       {func(s scene) { s.sibling.Later = []int64{101, 102} }, nil},
		"stalled: its commit is to come": {func(s scene) { s.p.unread(50, time.Second); s.sibling.Later = []int64{101, 102} }, nil},
		"stalled: paused by alignment": {
			func(s scene) { s.p.unread(50, hour); s.sibling.unread(90, 2*hour); s.sibling.Later = []int64{11, 12} }, []string{lagging, lagging},
		},

		"blocked":                      {scene.blocked, []string{"partition-blocked critical confirmed"}},
		"blocked: nobody named it":     {func(s scene) { s.blocked(); s.Query.Groups = nil }, []string{"partition-blocked critical confirmed"}},
		"blocked: healthy transaction": {func(s scene) { s.p.Bounds.End = 110 }, nil},
		"blocked: read_uncommitted":    {func(s scene) { s.blocked(); s.p.Committed = 105 }, nil},

		"expiring":                      {func(s scene) { s.p.unread(50, 9*hour); s.retains(Retention{Age: 10 * hour}) }, []string{expiring, lagging}},
		"expiring: before it lags":      {func(s scene) { s.p.unread(50, 4*minute); s.retains(Retention{Age: 5 * minute}) }, []string{expiring}},
		"expiring: time to spare":       {func(s scene) { s.p.unread(50, 7*hour); s.retains(Retention{Age: 10 * hour}) }, []string{lagging}},
		"expiring: topic never deletes": {func(s scene) { s.p.unread(50, 9*hour); s.retains(Retention{}) }, []string{lagging}},
		"expiring: gaining": {
			func(s scene) { s.p.unread(50, 9*hour); s.retains(Retention{Age: 10 * hour}); s.p.commits(0, minute, 1) }, []string{lagging},
		},
		"expiring: a replay, between two checkpoints": {
			func(s scene) { s.replaying(); s.Watched = 5 * time.Second }, []string{expiring, "partition-lagging warning confirmed"},
		},
		"expiring: a replay that has stopped": {
			func(s scene) { s.replaying(); s.p.commits(hour, minute, 1) },
			[]string{"partition-expiring critical confirmed", "partition-lagging warning confirmed"},
		},
		"expiring: by size": {
			func(s scene) { s.p.unread(50, hour); s.p.Backlog.Bytes = 900; s.retains(Retention{Bytes: 1000}) }, []string{expiring, lagging},
		},

		"overrun":                   {func(s scene) { s.p.Committed, s.p.Bounds.Start = 10, 100 }, []string{"partition-overrun critical confirmed"}},
		"overrun: past the end":     {func(s scene) { s.p.Committed = 101 }, []string{"partition-overrun critical confirmed"}},
		"overrun: at the start":     {func(s scene) { s.p.Bounds.Start = 100 }, nil},
		"overrun: by a marker":      {func(s scene) { s.p.Committed, s.p.Bounds.Start = 99, 100 }, []string{"partition-overrun info suspected"}},
		"overrun: by a few offsets": {func(s scene) { s.p.Committed, s.p.Bounds.Start = 95, 100 }, []string{"partition-overrun critical suspected"}},
		"overrun: by a few markers of a live job": {
			func(s scene) { s.p.Committed, s.p.Bounds.Start = 95, 100; s.p.commits(0, minute, 0) }, []string{"partition-overrun info suspected"},
		},
		"overrun: by one plain record": {
			func(s scene) { s.p.unread(10, minute); s.p.Bounds.Start = 91 }, []string{"partition-overrun critical confirmed"},
		},

		"skew":               {scene.hot, []string{"partition-skew info confirmed"}},
		"skew: behind on it": {func(s scene) { s.hot(); s.p.unread(50, hour) }, []string{lagging, "partition-skew warning confirmed"}},
		"skew: too few":      {func(s scene) { s.sibling.Bounds.Start = 99 }, nil},
		"skew: only older": {
			func(s scene) {
				s.hot()
				s.Recent = map[inspect.Partition]int64{s.p.Partition: 600, s.sibling.Partition: 500}
			}, nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene()
			c.stage(s)
			var got []string
			for _, f := range Checks.Run(Assess(s.Snapshot)) {
				got = append(got, fmt.Sprint(f.Check, " ", f.Severity, " ", f.Confidence))
				assert.Equal(t, f.Confidence == inspect.Suspected, f.Settle != "", "a suspicion, and only that, says what would settle it")
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestOnlyGroupsInDoubtCostMoreReadsOrAWait(t *testing.T) {
	s := newScene()
	s.p.unread(50, time.Minute)
	assert.Empty(t, Assess(s.Snapshot).InDoubt())

	s.p.unread(50, 3*time.Hour)
	assert.Equal(t, s.Groups, Assess(s.Snapshot).Unsettled())
	s.p.commits(2*time.Hour, time.Minute, 1)
	assert.Empty(t, Assess(s.Snapshot).Unsettled(), "it stopped committing long ago")
}

func TestBacklogWithoutAUsableTimeIsNotCalledFresh(t *testing.T) {
	s := newScene()
	s.p.unread(50, 0)
	s.p.Backlog.Timestamp, s.p.Backlog.Stamped = time.Time{}, time.Time{}
	assert.Equal(t, []inspect.Partition{s.p.Partition}, Assess(s.Snapshot).Undated())
	assert.Nil(t, s.Rows()[0].LagSeconds)
}
