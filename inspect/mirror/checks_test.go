package mirror

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/kb"
)

var now = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

func recordAt(offset int64, age time.Duration) *Record {
	return &Record{Offset: offset, Millis: now.Add(-age).UnixMilli(), Digest: uint64(offset)}
}

// A scene is one partition of 1,000 records, a day old and fully copied, and a group that has read 600.
type scene struct {
	*Snapshot
	c *Copy
	p *Position
}

func newScene() scene {
	settings := func() Settings {
		return Settings{"cleanup.policy": "delete", "retention.ms": "1000", "retention.bytes": "-1", "max.message.bytes": "1000", "message.timestamp.type": "CreateTime"}
	}
	topic := &Topic{Pair: Pair{Source: "orders", Target: "east.orders", Alias: "east"}, SourceSettings: settings(), TargetSettings: settings()}
	last := recordAt(999, 24*time.Hour)
	c := &Copy{
		Partition: inspect.Partition{Topic: "orders"}, Of: topic, Flushed: new(int64(999)), Syncs: []Sync{{0, 0}, {909, 909}},
		Head: Head{Record: recordAt(0, 48*time.Hour)},
		Sample: Sample{
			At: now, Source: &inspect.Bounds{Stable: 1000, End: 1000}, Target: &inspect.Bounds{Stable: 1000, End: 1000},
			Last: last, Backlog: &Backlog{Match: new(*last)},
		},
	}
	topic.Copies = []*Copy{c}
	p := &Position{Copy: c, Reader: Reader{Group: "billing"}, Offset: new(int64(600)), Start: new(int64(600)), Exactness: inspect.Exact}
	s := scene{&Snapshot{Query: Query{MaxLag: DefaultMaxLag}, At: now, Mirrored: []*Topic{topic}, Positions: []*Position{p}}, c, p}
	s.commit(600)
	return s
}

func (s scene) commit(offset int64) {
	s.StandbyCommits = map[string]map[inspect.Partition]int64{"billing": {s.c.TargetPartition(): offset}}
}

func (s scene) translate(source, target int64, age time.Duration) {
	put(&s.Ledger.Translations, s.c.TargetPartition(), []Translation{{"billing", Sync{source, target}, now.Add(-age)}})
}

// behind adds 300 records that are not copied.
func (s scene) behind(age time.Duration) {
	s.c.Source.Stable, s.c.Source.End = 1300, 1300
	s.c.Backlog.Committed, s.c.Backlog.First = 300, recordAt(1000, age)
}

// committed has a sink commit them, with event times.
func (s scene) committed(ago time.Duration) {
	s.behind(24 * time.Hour)
	s.c.Backlog.First.Transactional, s.c.Backlog.Since = true, now.Add(-ago)
}

// held puts them behind an open transaction.
func (s scene) held(age time.Duration) {
	s.behind(age)
	s.c.Source.Stable, s.c.Backlog.First.Offset = 1000, 1010
}

// watched says how many records were copied and written in the five seconds before.
func (s scene) watched(copied, written int64) {
	before := Sample{At: now.Add(-5 * time.Second), Backlog: &Backlog{Match: recordAt(999-copied, 0)}}
	before.Source = &inspect.Bounds{Stable: s.c.Source.End - written, End: s.c.Source.End - written}
	s.c.Before, s.c.Watched = &before, 5*time.Second
}

// unmatched gives the source another log, whose first record has this age.
func (s scene) unmatched(start, end int64, age time.Duration) {
	s.c.Source, s.c.Unmatched, s.c.Searched, s.c.Backlog, s.c.Head = &inspect.Bounds{Start: start, Stable: end, End: end}, true, true, nil, Head{}
	if start < end {
		s.c.Head.Record = recordAt(start, age)
	}
	if _, ambiguous, ok := s.c.CountFrom(); ok {
		s.c.Backlog = &Backlog{Committed: end - start, First: s.c.Head.Record, Ambiguous: ambiguous}
	}
}

func (s scene) trimmedAfterJump(start, jump int64) {
	s.c.Syncs, s.c.Source.Start, s.c.Head.Offset = []Sync{{0, 0}, {400 + jump, 400}}, start, start
}

func (s scene) restoring() {
	s.Checkpoint, s.p.Reader = &checkpoint.Checkpoint{ID: 7, Transactions: make([]checkpoint.Transaction, 1)}, Reader{Operator: "source"}
}

func (s scene) down() {
	s.PrimaryDown, s.c.Source, s.c.Backlog, s.p.Exactness = true, nil, nil, inspect.AtMost
}

func TestChecks(t *testing.T) {
	zombie := func(severity inspect.Severity) *inspect.Finding {
		return &inspect.Finding{Check: "txn-zombie", Severity: severity, Confidence: inspect.Suspected, Settle: "Look."}
	}
	const hour = time.Hour
	for name, test := range map[string]struct {
		stage func(scene)
		want  string // check, severity and confidence of each finding
	}{
		"idle and copied":    {func(scene) {}, ""},
		"nothing was read":   {func(s scene) { s.c.Sample, s.p.Start = Sample{}, nil }, ""},
		"primary down":       {func(s scene) { s.down() }, ""},
		"a moment behind":    {func(s scene) { s.behind(time.Second) }, ""},
		"stopped":            {func(s scene) { s.behind(hour); s.watched(0, 0) }, "mirror-lag warning confirmed"},
		"old, not watched":   {func(s scene) { s.behind(hour) }, "mirror-lag warning suspected"},
		"stamped tomorrow":   {func(s scene) { s.behind(-24 * hour); s.watched(0, 0) }, "mirror-lag warning confirmed"},
		"committed long ago": {func(s scene) { s.committed(hour) }, "mirror-lag warning confirmed"},
		"committed just now": {func(s scene) { s.committed(0) }, ""},
		"event times":        {func(s scene) { s.behind(hour); s.watched(300, 300) }, ""},
		"15 seconds behind":  {func(s scene) { s.behind(hour); s.watched(100, 100) }, "mirror-lag info confirmed"},
		"catching up":        {func(s scene) { s.behind(hour); s.watched(200, 5) }, "mirror-lag warning confirmed"},
		"just released":      {func(s scene) { s.committed(9 * time.Minute); s.watched(200, 0) }, "mirror-lag info confirmed"},
		"after an outage":    {func(s scene) { s.committed(hour); s.watched(200, 0) }, "mirror-lag warning confirmed"},
		"only a bound":       {func(s scene) { s.behind(hour); s.watched(0, 0); s.c.Recopying = true }, "mirror-lag warning suspected"},
		"cutover":            {func(s scene) { s.behind(0); s.Drain = true }, "mirror-lag warning confirmed"},
		"next checkpoint":    {func(s scene) { s.held(9 * time.Minute) }, "mirror-lag info confirmed"},
		"a limit of its own": {func(s scene) { s.held(9 * time.Minute); s.Strict = true }, "mirror-lag warning confirmed"},
		"a large open one":   {func(s scene) { s.held(hour); s.c.Backlog.Committed, s.c.Backlog.Unread = 0, 300 }, ""},

		"failed task":       {func(s scene) { s.Ledger.Tasks = []Task{{Alias: "east", State: "FAILED"}} }, "mirror-stalled critical confirmed"},
		"another flow's":    {func(s scene) { s.Ledger.Tasks = []Task{{Alias: "west", State: "FAILED"}} }, ""},
		"behind a zombie":   {func(s scene) { s.held(0); s.c.Blocker = zombie(inspect.Critical) }, "mirror-stalled critical suspected"},
		"a young zombie":    {func(s scene) { s.held(0); s.c.Blocker = zombie(inspect.Info) }, ""},
		"read past it":      {func(s scene) { s.c.Source.Stable, s.c.Blocker = 500, zombie(inspect.Critical) }, ""},
		"copied an abort":   {func(s scene) { s.c.Uncommitted = &Uncommitted{Aborted: true} }, "mirror-copies-aborted critical confirmed"},
		"copied an open":    {func(s scene) { s.c.Uncommitted = &Uncommitted{} }, "mirror-copies-aborted warning confirmed"},
		"named topic":       {func(s scene) { s.Unmirrored = []Pair{{Source: "t", Named: true}} }, "mirror-missing critical confirmed"},
		"unnamed topic":     {func(s scene) { s.Unmirrored = []Pair{{Source: "t"}} }, "mirror-missing info confirmed"},
		"diverged namesake": {func(s scene) { s.Unmirrored = []Pair{{Source: "t", Target: "t", Presumed: true, Diverged: true}} }, "mirror-missing warning suspected"},
		"deleted copy":      {func(s scene) { s.Unmirrored = []Pair{{Source: "t", Alias: "east"}} }, "mirror-missing critical confirmed"},
		"hidden copy":       {func(s scene) { s.Unmirrored, s.StandbyHides = []Pair{{Source: "t", Named: true}}, true }, "mirror-missing info suspected"},
		"nothing mirrored":  {func(s scene) { s.Mirrored = nil }, "mirror-missing critical confirmed"},
		"missing partition": {func(s scene) { s.behind(hour); s.c.Absent = true }, "mirror-missing critical confirmed"},

		"recreated shorter":     {func(s scene) { s.unmatched(0, 500, 0) }, "mirror-hole critical confirmed"},
		"recreated longer":      {func(s scene) { s.unmatched(0, 1500, 0) }, "mirror-hole critical confirmed"},
		"recreated, by records": {func(s scene) { s.c.Flushed, s.c.Syncs = nil, nil; s.unmatched(0, 1500, 0) }, "mirror-hole critical suspected"},
		"records transformed":   {func(s scene) { s.unmatched(0, 1000, 48*hour) }, ""},
		"last one compacted":    {func(s scene) { s.c.Of.SourceSettings["cleanup.policy"] = "compact,delete"; s.unmatched(0, 1001, 0) }, ""},
		"resumed past the head": {func(s scene) { s.c.Head.Skipped = true }, "mirror-hole critical confirmed"},
		"overtaken":             {func(s scene) { s.unmatched(1500, 2000, 0) }, "mirror-hole critical confirmed"},
		"expired once copied":   {func(s scene) { s.unmatched(1000, 1000, 0) }, ""},
		"and markers with it":   {func(s scene) { s.unmatched(1004, 1004, 0) }, "mirror-hole info suspected"},
		"jump to the start":     {func(s scene) { s.trimmedAfterJump(500, 100) }, "mirror-hole critical confirmed"},
		"jump, since trimmed":   {func(s scene) { s.trimmedAfterJump(700, 100) }, "mirror-hole warning suspected"},
		"jump over a marker":    {func(s scene) { s.trimmedAfterJump(401, 1); s.c.Head.Transactional = true }, ""},
		"jump over an abort":    {func(s scene) { s.trimmedAfterJump(700, 100); s.c.Head.Transactional = true }, ""},
		"jump, standby trimmed": {func(s scene) { s.trimmedAfterJump(500, 100); s.c.Target.Start = 400 }, ""},

		"restamps":         {func(s scene) { s.c.Of.TargetSettings["message.timestamp.type"] = "LogAppendTime" }, "mirror-config warning confirmed"},
		"primary restamps": {func(s scene) { s.c.Of.SourceSettings["message.timestamp.type"] = "LogAppendTime" }, ""},
		"keeps less":       {func(s scene) { s.c.Of.TargetSettings["retention.bytes"] = "5" }, "mirror-config warning confirmed"},
		"keeps for ever":   {func(s scene) { s.c.Of.TargetSettings["retention.ms"] = "-1" }, ""},
		"smaller records":  {func(s scene) { s.c.Of.TargetSettings["max.message.bytes"] = "999" }, "mirror-config warning confirmed"},
		"settings denied":  {func(s scene) { s.c.Of.TargetSettings = nil }, ""},

		"group unknown":      {func(s scene) { s.StandbyCommits["billing"] = nil }, "mirror-group-offsets warning confirmed"},
		"group unsynced":     {func(s scene) { s.StandbyCommits["billing"] = nil; s.translate(600, 506, 0) }, "mirror-group-offsets info confirmed"},
		"checkpoints hidden": {func(s scene) { s.StandbyCommits["billing"], s.StandbyHides = nil, true }, "mirror-group-offsets warning suspected"},
		"group denied":       {func(s scene) { s.StandbyCommits = nil }, ""},
		"group replays":      {func(s scene) { s.commit(1); s.translate(600, 1, 9*hour) }, "mirror-group-offsets info confirmed"},
		"group stale":        {func(s scene) { s.commit(1); s.translate(50, 1, hour) }, "mirror-group-offsets warning confirmed"},
		"group skips":        {func(s scene) { s.commit(601) }, "mirror-group-offsets critical confirmed"},
		"past a bound":       {func(s scene) { s.commit(601); s.down() }, ""},

		"checkpoint copied":   {func(s scene) { s.restoring() }, ""},
		"input ahead":         {func(s scene) { s.restoring(); s.p.Ahead = 5 }, "mirror-checkpoint-ahead warning confirmed"},
		"output ahead":        {func(s scene) { s.restoring(); s.behind(0); s.c.Backlog.Promised = 5 }, "mirror-checkpoint-ahead warning confirmed"},
		"output out of sight": {func(s scene) { s.restoring(); s.committed(0); s.c.Backlog.Unread = 9 }, "mirror-checkpoint-ahead warning suspected"},
		"at the recorded":     {func(s scene) { s.restoring(); s.down(); s.Checkpoint.Transactions, *s.p.Offset = nil, 1000 }, ""},
		"past the recorded":   {func(s scene) { s.restoring(); s.down(); s.Checkpoint.Transactions, *s.p.Offset = nil, 1001 }, "mirror-checkpoint-ahead warning suspected"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene()
			test.stage(s)
			var got string
			for _, f := range Checks.Run(s.Snapshot) {
				got += fmt.Sprint(f.Check, " ", f.Severity, " ", f.Confidence)
				assert.Equal(t, f.Confidence == inspect.Suspected, f.Settle != "", "a suspicion says what would settle it")
				adviser, err := kb.NewAdviser(f.Article, f.Check)
				if assert.NoError(t, err) {
					advice, err := adviser.Advise(f.Names)
					assert.True(t, err == nil && advice.Cause != "" && advice.Remedy != "", "%v %+v", err, advice)
				}
			}
			assert.Equal(t, test.want, got)
		})
	}
}

func TestVerdict(t *testing.T) {
	gap := []inspect.Gap{{Reason: inspect.Denied}}
	for want, test := range map[string]struct {
		stage func(scene)
		gaps  []inspect.Gap
	}{
		"Ready to fail over. A failover now would lose 300 committed records, reaching back 2s on orders-0.":                        {stage: func(s scene) { s.behind(2 * time.Second) }},
		"Not known to be ready: 1 gap. What would be lost is unknown.":                                                              {func(s scene) { s.c.Backlog = nil }, gap},
		"Not ready to fail over. What would be lost is unknown. Fix first: mirror-hole on orders.":                                  {stage: func(s scene) { s.c.Head.Skipped = true }},
		"Not known to be ready. What would be lost is unknown.":                                                                     {stage: func(s scene) { s.c.Backlog = nil }},
		"Not ready to fail over. What would be lost is unknown. Fix first: mirror-missing on t.":                                    {stage: func(s scene) { s.Unmirrored = []Pair{{Source: "t", Alias: "east"}} }},
		"Ready to fail over. No committed record is waiting to be copied. That leaves out 1 topic with no copy.":                    {stage: func(s scene) { s.Unmirrored = []Pair{{Source: "t"}} }},
		"The primary cannot be read, so what the standby lacks is unknown. For a job's start offsets, add --checkpoint or --group.": {scene.down, gap},
	} {
		s := newScene()
		test.stage(s)
		// Not failing the run does not make a standby ready.
		assert.Equal(t, want, s.Failover(inspect.Policy{}.Report(Checks.Run(s.Snapshot), test.gaps)).Verdict)
	}
}

func TestNoCodeIsGivenWhileAnOffsetIsUnknown(t *testing.T) {
	s := newScene()
	s.Groups = []string{"billing"}
	assert.Len(t, s.Failover(inspect.Report{}).Restarts, 1)
	s.Positions = append(s.Positions, &Position{Copy: &Copy{Of: &Topic{}}, Reader: s.p.Reader})
	assert.Empty(t, s.Failover(inspect.Report{}).Restarts)
}

func TestOnlyAnInexactOffsetWarnsOfReplay(t *testing.T) {
	s := newScene()
	s.Groups = []string{"billing"}
	assert.NotContains(t, strings.Join(s.Failover(inspect.Report{}).Steps, " "), "may replay")
	s.down()
	assert.Contains(t, strings.Join(s.Failover(inspect.Report{}).Steps, " "), "may replay")
}
