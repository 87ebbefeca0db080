package e2e

import (
	"math/rand/v2"
	"time"

	"example.com/fkinspect/inspect"
)

// A mirrorFlow is one configuration of MirrorMaker. All run in one JVM.
type mirrorFlow struct {
	alias, prefix string
	readCommitted bool
	settings      []string
}

const (
	neverFlush = "standby.offset.flush.interval.ms=3600000"
	oftenFlush = "standby.offset.flush.interval.ms=500"
	syncsOnDR  = "primary->standby.offset-syncs.topic.location=target"
)

var (
	// stockFlow has the defaults. It repeats after a crash whatever it copied before.
	stockFlow = &mirrorFlow{alias: "stock", prefix: "stock.", settings: []string{
		neverFlush, "primary->standby.emit.heartbeats.enabled=true",
	}}
	identityFlow = &mirrorFlow{alias: "same", readCommitted: true, settings: []string{
		oftenFlush, syncsOnDR, "primary->standby.replication.policy.class=org.apache.kafka.connect.mirror.IdentityReplicationPolicy",
	}}
	exactlyOnceFlow = &mirrorFlow{alias: "once", prefix: "once.", readCommitted: true, settings: []string{
		"standby.exactly.once.source.support=enabled", "dedicated.mode.enable.internal.rest=true", "listeners=http://127.0.0.1:0",
	}}
	// In cutShortFlow the second copy stops partway: each partition has a task, which fails at its first old record.
	cutShortFlow = &mirrorFlow{alias: "cut", prefix: "cut_", readCommitted: true, settings: []string{
		neverFlush, syncsOnDR, "primary->standby.replication.policy.separator=_", "primary->standby.tasks.max=6",
		"primary->standby.sync.topic.configs.enabled=false",
	}}
	mirrorFlows = []*mirrorFlow{stockFlow, identityFlow, exactlyOnceFlow, cutShortFlow}
)

// A situation is a topic under a MirrorMaker that runs, is killed, runs again and is killed again.
type situation struct {
	name string
	flow *mirrorFlow
	// Each step is done to every partition: before the first run, between the runs, and after the second.
	first, between, last func(*mirrored)

	// truth is the committed records that the standby lacks in the end, or -1 if that is left to chance.
	truth int64
	// want is the lag's exactness, and bare the same without MirrorMaker's own topics. "" allows any that holds.
	want, bare inspect.Exactness
	// fails lists the checks that fail the topic, and failsBetween those that do before the second run.
	fails, failsBetween []string
	// exactStarts says that every start offset within the copy is exact.
	exactStarts bool

	partitions []*mirrored
}

func steps(all ...func(*mirrored)) func(*mirrored) {
	return func(m *mirrored) {
		for _, step := range all {
			step(m)
		}
	}
}

func plain(n int) func(*mirrored)     { return func(m *mirrored) { m.plain(n) } }
func commit(n int) func(*mirrored)    { return func(m *mirrored) { m.commit(n) } }
func abort(n int) func(*mirrored)     { return func(m *mirrored) { m.abort(n) } }
func identical(n int) func(*mirrored) { return func(m *mirrored) { m.identical(n) } }
func unordered(n int) func(*mirrored) { return func(m *mirrored) { m.unordered(n) } }

func aged(age time.Duration) func(*mirrored) { return func(m *mirrored) { m.age = age } }

func trim(offset int64) func(*mirrored) {
	return func(m *mirrored) { m.primary.Trim(m.t, m.Topic, m.Number, offset) }
}

// chance writes a random mixture, and then a record that any mirror copies.
func chance(random *rand.Rand) func(*mirrored) {
	return func(m *mirrored) {
		for range 4 {
			[]func(int){m.plain, m.commit, m.abort, m.identical, m.unordered}[random.IntN(5)](1 + random.IntN(400))
		}
		m.plain(1)
	}
}

func situations(random *rand.Rand) []*situation {
	const exact, atMost, unknown = inspect.Exact, inspect.AtMost, inspect.Unknown
	hole, aborted := []string{"mirror-hole"}, []string{"mirror-copies-aborted"}
	mixed := steps(commit(300), abort(200), plain(100), commit(300), abort(100), commit(300))
	mixedTail := steps(commit(100), abort(199), commit(200))
	return []*situation{
		{name: "caught up, unflushed", flow: stockFlow, between: plain(1000), want: exact, bare: exact, exactStarts: true},
		{
			name: "idle for a year", flow: stockFlow, between: steps(aged(365*24*time.Hour), plain(1000)),
			want: exact, bare: exact, failsBetween: []string{"mirror-lag"},
		},
		{name: "never written", flow: stockFlow, want: exact, bare: exact},
		{name: "never copied", flow: stockFlow, last: plain(300), truth: 300, want: exact, bare: exact},
		{name: "killed", flow: stockFlow, between: plain(1000), last: plain(300), truth: 300, want: exact, bare: exact, exactStarts: true},
		{name: "killed, identity", flow: identityFlow, first: plain(1000), between: plain(1000), last: plain(300), truth: 300, want: exact, bare: exact, exactStarts: true},
		{name: "killed, exactly-once", flow: exactlyOnceFlow, first: mixed, between: plain(1000), last: plain(300), truth: 300, want: exact, bare: exact, exactStarts: true},
		{
			name: "killed, log began at 5000", flow: stockFlow, between: steps(plain(6000), trim(5000)), last: plain(300),
			truth: 300, want: exact, bare: exact, exactStarts: true,
		},
		{name: "unordered timestamps", flow: stockFlow, between: unordered(1000), last: unordered(300), truth: 300, want: exact, bare: exact, exactStarts: true},
		{name: "aborts, killed", flow: stockFlow, between: mixed, last: mixedTail, truth: 300, want: exact, bare: exact, fails: aborted, exactStarts: true},
		{name: "aborts, read_committed", flow: identityFlow, first: mixed, between: mixed, last: mixedTail, truth: 300, want: exact, bare: exact, exactStarts: true},
		{name: "aborted tail, read_committed", flow: identityFlow, first: steps(mixed, abort(50)), want: exact, bare: exact, exactStarts: true},
		{
			name: "open transaction, read_committed", flow: identityFlow, first: plain(1000),
			between: steps(func(m *mirrored) { m.open(10) }, plain(300)), truth: 300, want: exact, bare: exact, exactStarts: true,
		},
		{name: "open transaction, copied", flow: stockFlow, between: func(m *mirrored) { m.plain(10); m.open(10) }, want: exact, bare: exact, fails: aborted},
		{name: "duplicates, caught up", flow: stockFlow, first: plain(1000), between: plain(300), want: exact, bare: exact},
		{
			name: "re-copy under way", flow: cutShortFlow, first: steps(plain(1000), aged(2*time.Hour), plain(1000)), last: plain(300),
			truth: 300, want: atMost, bare: atMost,
		},
		{name: "identical records, killed", flow: stockFlow, between: identical(1000), last: identical(300), truth: 300, want: exact, bare: atMost},
		{name: "identical records, exactly-once", flow: exactlyOnceFlow, first: identical(1000), last: identical(300), truth: 300, want: exact, bare: atMost},
		{
			name: "source recreated", flow: identityFlow, first: plain(1000), between: plain(1500),
			truth: 1000, want: unknown, bare: unknown, fails: hole, failsBetween: hole,
		},
		{
			name: "retention overtook the mirror", flow: identityFlow, first: plain(1000), between: steps(plain(1000), trim(1500)),
			want: exact, bare: exact, fails: hole, failsBetween: hole,
		},
		{name: "source trimmed after the copy", flow: identityFlow, first: plain(1000), between: trim(1000), want: exact, bare: exact},
		{
			name: "standby trimmed by itself", flow: identityFlow, first: unordered(1000), truth: 400, want: exact, bare: exact,
			last: func(m *mirrored) { m.standby.Trim(m.t, m.target, m.Number, 400) },
		},
		{
			name: "standby replaces timestamps", flow: stockFlow, between: plain(1000), last: plain(300),
			truth: 300, want: exact, bare: atMost, fails: []string{"mirror-config"}, failsBetween: []string{"mirror-config"},
		},
		{name: "random", flow: stockFlow, first: chance(random), between: chance(random), last: chance(random), truth: -1},
		{name: "random, exactly-once", flow: exactlyOnceFlow, first: chance(random), between: chance(random), last: chance(random), truth: -1},
		{name: "random, cut short", flow: cutShortFlow, first: steps(chance(random), aged(2*time.Hour), chance(random)), last: chance(random), truth: -1},
	}
}
