package watermark

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect"
)

const second, minute, hour = time.Second, time.Minute, time.Hour

var now = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

// A scene is a topic of two empty partitions, p and other.
type scene struct {
	*Snapshot
	p, other *Split
}

func newScene() scene {
	split := func(number int32) *Split {
		return &Split{Partition: inspect.Partition{Topic: "clicks", Number: number}, Bounds: &inspect.Bounds{}}
	}
	s := scene{p: split(0), other: split(1)}
	s.Snapshot = &Snapshot{Query: Query{IdleAfter: 5 * minute, Observe: 5 * second}, Now: now, Splits: []*Split{s.p, s.other}}
	return s
}

// write gives a split a record of each age.
func (s scene) write(split *Split, ages ...time.Duration) { s.writeAs(CreateTime, split, ages...) }

func (s scene) writeAs(form Form, split *Split, ages ...time.Duration) {
	for _, age := range ages {
		s.Add(&split.Sample, Stamp{Offset: split.Bounds.End, Time: now.Add(-age), Form: form})
		split.Bounds.Stable++
		split.Bounds.End++
	}
}

// trailing gives p one record of this age, and the other partition a fresh one.
func (s scene) trailing(age time.Duration) { s.write(s.p, age); s.write(s.other, 0) }

func (s scene) bothOld() { s.write(s.p, hour); s.write(s.other, hour) }

func TestChecks(t *testing.T) {
	const (
		idle, empty = "watermark-idle warning", "watermark-empty warning"
		skew, quiet = "watermark-skew warning", "watermark-all-quiet warning"
	)
	for name, c := range map[string]struct {
		stage func(scene)
		want  []string
	}{
		"healthy":              {func(s scene) { s.trailing(5 * minute) }, nil},
		"partition unreadable": {func(s scene) { s.write(s.other, hour); s.p.Bounds = nil }, nil},
		"times unreadable":     {func(s scene) { s.write(s.other, 0); s.writeAs(NotJSON, s.p, 0) }, nil},
		"nothing readable":     {func(s scene) { s.Splits, s.Parallelism = nil, 4 }, nil},

		"idle":                 {func(s scene) { s.trailing(hour) }, []string{idle}},
		"idle: with idleness":  {func(s scene) { s.trailing(hour); s.Idleness = minute }, []string{"watermark-idle info"}},
		"idle: wakes up":       {func(s scene) { s.trailing(hour); s.p.Written, s.p.Arrived = true, now }, nil},
		"idle: one fast clock": {func(s scene) { s.write(s.p, 2*minute); s.write(s.other, -4*minute) }, nil},

		"empty":                    {func(s scene) { s.write(s.other, 0) }, []string{empty}},
		"empty: with idleness":     {func(s scene) { s.write(s.other, 0); s.Idleness = minute }, []string{"watermark-empty info"}},
		"empty: records in flight": {func(s scene) { s.write(s.other, 0); s.p.Backlog.Records, s.p.Backlog.Stamped = 1, now }, nil},
		"empty: first transaction": {func(s scene) { s.write(s.other, 0); s.p.Bounds.End = 5 }, nil},
		"empty: as a whole":        {func(scene) {}, []string{quiet}},

		"all quiet":                            {scene.bothOld, []string{quiet}},
		"all quiet: with idleness":             {func(s scene) { s.bothOld(); s.Idleness = minute }, []string{quiet}},
		"all quiet: replay":                    {func(s scene) { s.bothOld(); s.p.Backlog.Records = 9 }, nil},
		"all quiet: backfill":                  {func(s scene) { s.bothOld(); s.p.Written = true }, nil},
		"all quiet: written behind a hang":     {func(s scene) { s.bothOld(); s.p.Written, s.p.Blocked = true, true }, []string{quiet}},
		"all quiet: long checkpoints upstream": {func(s scene) { s.bothOld(); s.p.Bounds.End += 50 }, nil},
		"all quiet: local time west of UTC": {
			func(s scene) {
				s.writeAs(LocalText, s.p, 8*hour)
				s.writeAs(LocalText, s.other, 8*hour)
				s.p.Sample.Stored = now
			}, nil,
		},

		"skew: backlog": {func(s scene) { s.trailing(hour); s.p.Backlog.Records, s.Idleness = 9, minute }, []string{skew}},
		"skew: an idle partition wakes": {
			func(s scene) { s.trailing(hour); s.p.Backlog.Records, s.p.Backlog.Stamped, s.Idleness = 1, now, minute }, []string{"watermark-skew info"},
		},
		"skew: it wakes with a burst": {
			func(s scene) {
				s.trailing(hour)
				s.p.Backlog.Records, s.p.Backlog.Stamped, s.Idleness = 50, now, minute
			}, []string{"watermark-skew info"},
		},
		"skew: it wakes in a transaction": {func(s scene) { s.trailing(hour); s.p.Bounds.End++; s.Idleness = minute }, []string{"watermark-skew info"}},
		"skew: behind a zombie":           {func(s scene) { s.trailing(hour); s.p.Bounds.End++; s.p.Blocked, s.Idleness = true, minute }, []string{skew}},
		"skew: a backfill by another clock": {
			func(s scene) {
				s.trailing(hour)
				s.p.Backlog.Records, s.p.Backlog.Stamped, s.Idleness, s.Clock = 50, now, minute, Clock{Field: "at"}
			}, []string{skew},
		},
		"skew: withheld":         {func(s scene) { s.trailing(hour); s.p.Bounds.End++ }, []string{skew}},
		"skew: slow producer":    {func(s scene) { s.trailing(hour); s.p.Written, s.p.Arrived = true, now.Add(-hour) }, []string{skew}},
		"skew: never read":       {func(s scene) { s.write(s.other, 0); s.p.Backlog.Records, s.p.Backlog.Stamped = 9, now.Add(-hour) }, []string{skew}},
		"skew: first is blocked": {func(s scene) { s.write(s.other, 0); s.p.Bounds.End, s.p.Blocked = 5, true }, []string{skew}},

		"future":               {func(s scene) { s.trailing(0); s.write(s.p, -hour, 0) }, []string{"watermark-future critical"}},
		"future: still unread": {func(s scene) { s.trailing(0); s.p.Unread = &Stamp{Time: now.Add(hour)} }, []string{"watermark-future critical"}},
		"future: local time east of UTC": {func(s scene) {
			s.writeAs(LocalText, s.p, -8*hour)
			s.writeAs(LocalText, s.other, -8*hour)
			s.p.Sample.Stored = now
		}, nil},

		"disorder":                  {func(s scene) { s.OutOfOrderness = new(second); s.trailing(0); s.write(s.p, 2*second) }, []string{"watermark-disorder warning"}},
		"disorder: at the bound":    {func(s scene) { s.OutOfOrderness = new(second); s.trailing(0); s.write(s.p, second) }, nil},
		"disorder: between splits":  {func(s scene) { s.OutOfOrderness = new(time.Duration(0)); s.trailing(minute) }, nil},
		"disorder: bound not given": {func(s scene) { s.trailing(0); s.write(s.p, hour) }, nil},
		"disorder: one in a thousand": {
			func(s scene) {
				s.OutOfOrderness = new(second)
				s.write(s.other, make([]time.Duration, 998)...)
				s.write(s.p, 0, hour)
			},
			[]string{"watermark-disorder info"},
		},

		"spare readers":                {func(s scene) { s.trailing(0); s.Parallelism = 3 }, []string{"watermark-spare-readers warning"}},
		"spare readers: with idleness": {func(s scene) { s.trailing(0); s.Parallelism, s.Idleness = 3, minute }, []string{"watermark-spare-readers info"}},
		"spare readers: one each":      {func(s scene) { s.trailing(0); s.Parallelism = 2 }, nil},
		"spare readers: two topics collide": {
			func(s scene) {
				s.trailing(0)
				s.Parallelism, s.other.Partition = 2, inspect.Partition{Topic: "clicks2"}
			},
			[]string{"watermark-spare-readers warning"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene()
			c.stage(s)
			a := Assess(s.Snapshot)
			var got []string
			for _, f := range Checks.Run(a) {
				got = append(got, fmt.Sprint(f.Check, " ", f.Severity))
				assert.Equal(t, f.Confidence == inspect.Suspected, f.Settle != "", "a suspicion, and only that, says what would settle it")
			}
			assert.Equal(t, c.want, got)
			assert.Len(t, a.Rows(), len(s.Splits))
		})
	}
}

func TestPrediction(t *testing.T) {
	s := newScene()
	s.OutOfOrderness = new(100 * time.Millisecond)
	s.write(s.other, 0)
	assert.Equal(t, []any{(*time.Time)(nil), &s.p.Partition}, []any{Assess(s.Snapshot).Predict().Time, Assess(s.Snapshot).Predict().HeldBy})

	s.write(s.p, hour, 2*hour)
	p := Assess(s.Snapshot).Predict()
	assert.Equal(t, "2027-01-02T10:59:59.899Z", p.Time.Format(time.RFC3339Nano))
	assert.InDelta(t, 3600, *p.HeldBack, 0)

	s.Idleness = minute
	assert.Equal(t, &s.other.Partition, Assess(s.Snapshot).Predict().HeldBy)
	s.p.Backlog.Records = 1
	assert.Equal(t, &s.p.Partition, Assess(s.Snapshot).Predict().HeldBy, "idleness does not set a backlog aside")
	s.p.Bounds = nil
	assert.Equal(t, inspect.AtMost, Assess(s.Snapshot).Predict().Exactness)
}

func TestRecommendedBoundCoversWhatItClaims(t *testing.T) {
	for seed := range uint64(50) {
		random, s := rand.New(rand.NewPCG(seed, 0)), newScene()
		scale, ages := float64(int64(1)<<random.IntN(22)), make([]time.Duration, 1+random.IntN(4000))
		for i := range ages {
			ages[i] = time.Duration(len(ages)-i+int(random.ExpFloat64()*scale)) * time.Millisecond
		}
		s.write(s.p, ages...)
		settings := Assess(s.Snapshot).Recommend()

		// SQL's watermark is the highest time less the bound, and a record at it is late.
		bound, watermarkAge, late := time.Duration(settings.OutOfOrderness*1000+0.5)*time.Millisecond, 1000*day, int64(0)
		for _, age := range ages {
			if age >= watermarkAge {
				late++
			}
			watermarkAge = min(watermarkAge, age+bound)
		}
		require.Equal(t, late, settings.Late, "seed %d", seed)
		require.LessOrEqual(t, late, int64(len(ages)/1000), "seed %d", seed)
	}
}

func TestAPartitionThatWakesUpNeedsIdlenessAndABacklogNeedsAlignment(t *testing.T) {
	for stamped, want := range map[time.Time][]bool{now: {true, false}, now.Add(-hour): {false, true}} {
		s := newScene()
		s.trailing(hour)
		s.p.Backlog.Records, s.p.Backlog.Stamped = 50, stamped
		settings := Assess(s.Snapshot).Recommend()
		assert.Equal(t, want, []bool{settings.Idleness > 0, settings.MaxDrift > 0})
	}
}

func TestSnippets(t *testing.T) {
	s := newScene()
	s.trailing(hour)
	settings := Assess(s.Snapshot).Recommend()
	assert.Equal(t, "WatermarkStrategy.<Event>forBoundedOutOfOrderness(Duration.ofMillis(100))\n    .withIdleness(Duration.ofMinutes(1))", settings.Java)
	assert.Equal(t, `event_time TIMESTAMP_LTZ(3) METADATA FROM 'timestamp',
WATERMARK FOR event_time AS event_time - INTERVAL '0.100' SECOND
-- and in the table's WITH clause:
'scan.watermark.idle-timeout' = '1min'`, settings.SQL)

	for _, rung := range rungs[1:] {
		assert.Regexp(t, `^INTERVAL '(\d\d?|0\.\d{3})' (SECOND|MINUTE|HOUR|DAY)$`, sqlInterval(rung), "SQL's default precision is two digits")
	}
}
