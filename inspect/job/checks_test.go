package job

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const second, minute, hour = time.Second, time.Minute, time.Hour

// A verdict changes the healthy job, and gives the one finding that must follow, if any.
type verdict struct {
	name, want, says string
	change           func(fixture)
}

func judge(t *testing.T, verdicts []verdict) {
	t.Helper()
	for _, v := range verdicts {
		t.Run(v.name, func(t *testing.T) {
			f := newFixture()
			v.change(f)
			findings := Checks.Run(f.snapshot)
			if v.want == "" {
				assert.Empty(t, findings)
				return
			}
			require.Len(t, findings, 1)
			got := findings[0]
			assert.Equal(t, v.want, fmt.Sprint(got.Severity, " ", got.Confidence, " ", strings.TrimPrefix(got.Check, "job-")))
			assert.Contains(t, got.Summary, v.says)
			assert.Equal(t, got.Confidence == "suspected", got.Settle != "")
		})
	}
}

func TestFailures(t *testing.T) {
	const noSlots = "org.apache.flink.runtime.jobmanager.scheduler.NoResourceAvailableException: Could not acquire"
	judge(t, []verdict{
		{"healthy", "", "", func(fixture) {}},
		{"nothing could be read", "", "", func(f fixture) { f.Operators, f.Checkpoints, f.snapshot.Slots = nil, nil, nil }},
		{"loop", "critical confirmed restart-loop", "3 times in the last 3m, with no checkpoint", func(f fixture) {
			f.down()
			f.fail(minute, 2*minute, 3*minute)
		}},
		{"loop, caught between two failures", "critical confirmed restart-loop", "java.io.IOException: disk full", func(f fixture) {
			f.checkpoints()
			f.fail(20*minute, 50*minute, 80*minute)
		}},
		{"loop without a delay", "critical confirmed restart-loop", "3 times", func(f fixture) {
			f.down()
			f.fail(second/10, second/5, second/2)
		}},
		{"loop with checkpoints in between", "warning confirmed restart-loop", "3 times", func(f fixture) { f.fail(minute, 4*minute, 7*minute) }},
		{"loop that has ended", "info confirmed exception", "has recovered", func(f fixture) { f.fail(5*minute, 6*minute, 7*minute) }},
		{"rescaling, long after a failure", "", "", func(f fixture) { f.enrich.Starting, f.Since = 2, ago(second); f.fail(2 * hour) }},
		{"restoring", "info confirmed stuck", `for 1m, and still waits for 1 of 2 subtasks of "enrich"`, func(f fixture) {
			f.checkpoints()
			f.enrich.Starting, f.Since = 1, ago(minute)
		}},
		{"never done restoring", "warning confirmed stuck", "starting for 25h", func(f fixture) { f.checkpoints(); f.enrich.Starting = 1 }},
		{"never done cancelling", "warning confirmed stuck", "CANCELLING for 25h", func(f fixture) { f.down(); f.State = "CANCELLING" }},
		{"a stage of a batch starts", "", "", func(f fixture) { f.checkpoints(); f.enrich.Starting, f.Batch = 1, true }},
		{"failures days apart, without checkpoints", "warning confirmed exception", "not running again", func(f fixture) {
			f.down()
			f.Checkpoints.Interval = 0
			f.fail(second, 24*hour, 48*hour)
		}},
		{"one TaskManager takes many regions along", "warning confirmed exception", "not running again", func(f fixture) {
			f.down()
			for i := range 5 {
				f.Failures = append(f.Failures, Failure{At: ago(time.Duration(i) * time.Millisecond), Task: fmt.Sprintf("enrich (%d/5) - execution #0", i)})
			}
		}},
		{"an old failover", "", "", func(f fixture) { f.fail(2 * hour) }},
		{"failed", "critical confirmed exception", "will not restart", func(f fixture) { f.State = Failed; f.fail(2 * hour) }},
		{"failed, exceptions unread", "critical confirmed exception", "failed for good", func(f fixture) { f.State = Failed }},
		{"cancelled in a loop", "", "", func(f fixture) { f.down(); f.State = Canceled; f.fail(second, 2*second, 4*second) }},

		{"fails for want of slots", "critical confirmed no-slots", "for want of slots", func(f fixture) {
			f.down()
			f.Failures = []Failure{{At: ago(minute), Trace: noSlots}, {At: ago(6 * minute), Trace: noSlots}, {At: ago(11 * minute), Trace: noSlots}}
		}},
		{"got its slots after all", "info confirmed exception", "has recovered", func(f fixture) { f.Failures = []Failure{{At: ago(minute), Trace: noSlots}} }},
		{"waits for slots", "critical confirmed no-slots", "has waited 25h", func(f fixture) { f.enrich.Waiting = 2 }},
		{"TaskManagers are starting", "info confirmed no-slots", "may still be starting", func(f fixture) { f.enrich.Waiting, f.Since = 2, ago(second) }},
		{"the adaptive scheduler waits", "critical suspected no-slots", "has waited 25h", func(f fixture) { f.State, f.Operators = Created, nil }},
		{"and lets free slots settle", "", "", func(f fixture) { f.State, f.Operators, f.snapshot.Slots.Free = Created, nil, 1 }},
		{"about to be deployed", "", "", func(f fixture) { f.enrich.Waiting, f.Since, f.snapshot.Slots.Free = 2, ago(second), 2 }},
		{"a later stage of a batch", "", "", func(f fixture) { f.enrich.Waiting, f.Batch = 2, true }},
	})
}

func TestCheckpoints(t *testing.T) {
	holdup := func(phases ...Phases) func(fixture) {
		return func(f fixture) {
			f.checkpoints(expired, "")
			f.Checkpoints.Holdup = &Holdup{Operator: f.enrich, Subtasks: phases}
		}
	}
	running := func(f fixture, age time.Duration) {
		f.Checkpoints.History[0] = Checkpoint{ID: 101, Status: InProgress, Began: ago(age)}
	}
	const failing = "warning confirmed checkpoint-failing"
	judge(t, []verdict{
		{"one expiry", failing, "checkpoint 100 expired after 10m.", func(f fixture) { f.checkpoints(expired, "") }},
		{"three failures", "critical confirmed checkpoint-failing", "last 3 checkpoints", func(f fixture) { f.checkpoints(declined, dropped, declined, declined, "") }},
		{"every other one", failing, "5 of the last 9", func(f fixture) { f.checkpoints(declined, "", declined, "", declined, "", declined, "", declined) }},
		{"one failure", "", "", func(f fixture) { f.checkpoints(declined, "") }},
		{"recovered", "", "", func(f fixture) { f.checkpoints("", expired, expired, expired) }},
		{"dropped by restarts", "", "", func(f fixture) { f.checkpoints(dropped, dropped, dropped, "") }},
		{"a savepoint expired", "", "", func(f fixture) { f.checkpoints(expired, ""); f.Checkpoints.History[0].Savepoint = true }},
		{"about to expire", "warning suspected checkpoint-failing", "has used 6m", func(f fixture) { running(f, 6*minute) }},
		{"as slow as ever", "", "", func(f fixture) { running(f, 6*minute); f.Checkpoints.Last.Took = 6 * minute }},
		{"no timeout to use up", "", "", func(f fixture) { f.Checkpoints.History[0].Status, f.Checkpoints.Timeout = InProgress, 0 }},
		{"none begins", "warning suspected checkpoint-failing", "begins no checkpoints", func(f fixture) { f.checkpoints(); f.Checkpoints.Failed = 50 }},
		{"none began during a long restore", "", "", func(f fixture) { f.checkpoints(); f.Checkpoints.Failed, f.window.last().Age = 50, minute }},
		{"slow upload", failing, `Subtask 1 of "enrich" spent 9m uploading`, holdup(Phases{Reported: true, Async: minute}, Phases{Subtask: 1, Reported: true, Async: 9 * minute})},
		{"slow snapshot", failing, "took 9m to snapshot", holdup(Phases{Reported: true, Sync: 9 * minute, Delay: second})},
		{"slow alignment", failing, "9m for the barriers of its other inputs", holdup(Phases{Reported: true, Alignment: 9 * minute})},
		{"no answer", failing, `Subtask 0 of "enrich" has not answered.`, holdup(Phases{})},

		{"growth", "warning suspected checkpoint-growth", "from 1000 MiB to 1.7 GiB", func(f fixture) { f.sizes(1000, 1100, 1200, 1300, 1400, 1500, 1600, 1700) }},
		{"growth of a young job", "info suspected checkpoint-growth", "last 8 checkpoints", func(f fixture) {
			f.sizes(1000, 1100, 1200, 1300, 1400, 1500, 1600, 1700)
			f.Submitted = ago(hour)
		}},
		{"sawtooth", "", "", func(f fixture) { f.sizes(1000, 1100, 1200, 1300, 900, 1500, 1600, 1700, 1800) }},
		{"creep", "", "", func(f fixture) { f.sizes(1000, 1001, 1002, 1003, 1004, 1005, 1006, 1007) }},
	})
}

func TestLoad(t *testing.T) {
	judge(t, []verdict{
		{"bottleneck, not the blocked ones before it", "warning confirmed backpressure", `"window" is the bottleneck`, func(f fixture) {
			f.source.last().Subtasks[0].Backpressured, f.enrich.last().Subtasks[1].Backpressured, f.window.last().Subtasks[0].Busy = 0.9, 0.9, 1
		}},
		{"busy, and keeps up", "", "", func(f fixture) { f.window.last().Subtasks[0].Busy = 1 }},
		{"one chain with a backlog", "warning confirmed backpressure", "50,000 records left", func(f fixture) {
			f.source.last().Subtasks[0].Busy, f.source.last().Backlog = 1, new(int64(50_000))
		}},
		{"one chain, and a stale backlog", "warning suspected backpressure", "no time to spare", func(f fixture) {
			f.source.last().Subtasks[0].Busy, f.source.last().Backlog = 1, new(int64(0))
		}},
		{"a source that sleeps as it polls", "", "", func(f fixture) { f.source.last().Subtasks[0].Busy = 1 }},
		{"just started", "", "", func(f fixture) {
			f.source.last().Subtasks[0].Busy, f.source.last().Backlog, f.source.last().Age = 1, new(int64(50_000)), second
		}},
		{"batch", "", "", func(f fixture) {
			f.Batch, f.source.last().Subtasks[0].Backpressured, f.enrich.last().Subtasks[0].Busy = true, 1, 1
		}},
		{"no metrics", "", "", fixture.unmeasured},

		{"hot key", "warning confirmed key-skew", `Subtask 1 of "enrich" in job orders gets 90%`, func(f fixture) {
			f.enrich.last().Subtasks[1] = Subtask{Index: 1, In: 81_900, Busy: 0.95}
			f.window.last().Subtasks[1].In = 81_900
		}},
		{"hot key that does no harm", "info confirmed key-skew", "not overloaded", func(f fixture) { f.enrich.last().Subtasks[1].In = 81_900 }},
		{"uneven key groups", "", "", func(f fixture) { f.enrich.last().Subtasks[1].In *= 2 }},
		{"a few records", "", "", func(f fixture) { f.enrich.last().Subtasks[0].In, f.enrich.last().Subtasks[1].In = 0, 40 }},
		{"not keyed", "", "", func(f fixture) { f.enrich.Keyed, f.enrich.last().Subtasks[1].In = false, 81_900 }},
	})
}

func TestEventTime(t *testing.T) {
	late := func(before, after int64) func(fixture) {
		return func(f fixture) { f.window.Samples[0].Late, f.window.last().Late = &before, &after }
	}
	oneReader := func(f fixture, at Watermark) {
		f.stall(at)
		f.source.Samples[0].Watermark, f.source.last().Watermark = at, at
	}
	const stalled = "critical confirmed watermark-stalled"
	judge(t, []verdict{
		{"silent split", stalled, "stands still at 2026-03-01T11:00:00Z. Nothing arrives from clicks-0.", func(f fixture) { f.stall(mark(hour)) }},
		{"empty split", stalled, `"window" in job orders has had no watermark`, func(f fixture) { oneReader(f, NoWatermark) }},
		{"only the clock shows how long", "warning suspected watermark-stalled", "clicks-0", func(f fixture) { oneReader(f, mark(hour)) }},
		{"a short pause", "info confirmed watermark-stalled", "clicks-0", func(f fixture) { f.stall(mark(minute)) }},
		{"a long bound on disorder", "", "", func(f fixture) { f.stall(mark(hour)); f.source.last().Watermark = mark(hour - second) }},
		{"an idle split is not to blame", stalled, "Nothing arrives from clicks-0.", func(f fixture) {
			f.stall(mark(hour))
			for i := range f.source.Samples {
				s := &f.source.Samples[i]
				s.Splits = append(s.Splits, Split{Name: "clicks-2", Watermark: new(mark(2 * hour)), IdleFor: time.Duration(i) * second})
			}
		}},
		{"from the future", stalled, "in the future", func(f fixture) {
			oneReader(f, mark(-24*hour))
			f.source.last().Splits[0].Offset = new(int64(8))
		}},
		{"coarse timestamps in a replay", "info suspected watermark-stalled", "stands still", func(f fixture) {
			oneReader(f, mark(hour))
			f.source.last().Splits[0].Offset = new(int64(8))
		}},
		{"nothing is known to wait for it", "info confirmed watermark-stalled", "only if", func(f fixture) { f.stall(mark(hour)); f.window.EventTime = false }},
		{"no event time", "", "", func(f fixture) { oneReader(f, NoWatermark); f.window.EventTime = false }},
		{"no input", "", "", func(f fixture) { f.stall(mark(hour)); f.source.last().Subtasks = f.source.Samples[0].Subtasks }},
		{"queued behind records", "", "", func(f fixture) { f.stall(mark(hour)); f.source.last().Subtasks[0].Backpressured = 1 }},
		{"restarted between the samples", "", "", func(f fixture) {
			f.stall(NoWatermark)
			f.enrich.last().Age, f.window.last().Age = second, second
		}},
		{"a replay that moves", "", "", func(f fixture) { f.stall(mark(hour)); f.enrich.last().Watermark++; f.window.last().Watermark++ }},

		{"drops now", "warning confirmed late-records", "40 of them in the last 10s", late(10, 50)},
		{"a straggler", "info confirmed late-records", "1 of them", late(10, 11)},
		{"dropped long ago", "info confirmed late-records", "0 of them", late(5000, 5000)},
		{"drops none", "", "", late(0, 0)},
	})
}

func TestStallWithOneSampleIsUndecided(t *testing.T) {
	f := newFixture()
	f.window.Samples = f.window.Samples[:1]
	assert.False(t, f.Unsettled(), "a current watermark needs no second sample")
	assert.False(t, f.Undecided(5*minute))

	f.window.last().Watermark = mark(hour)
	assert.True(t, f.Unsettled())
	assert.True(t, f.Undecided(5*minute))
	assert.Empty(t, Checks.Run(f.snapshot))
}

func TestCommitsAndKeys(t *testing.T) {
	commits := func(c Commits, restored *Checkpoint) func(fixture) {
		return func(f fixture) { f.window.last().Commits, f.Checkpoints.Restored = &c, restored }
	}
	invented := func(keys ...string) func(fixture) {
		return func(f fixture) {
			f.snapshot.Keys, f.snapshot.Invented = keys, []Invention{{Key: "slot.timeout", Real: "slot.request.timeout"}}
		}
	}
	judge(t, []verdict{
		{"dropped", "critical confirmed dropped-commits", "1 commit", commits(Commits{Begun: 90, Succeeded: 89, Failed: 1}, nil)},
		{"dropped after a restore", "critical confirmed dropped-commits", "9 commits", commits(Commits{Begun: 90, Succeeded: 83, Failed: 9}, &Checkpoint{})},
		{"repeated by a restore", "info suspected dropped-commits", "as it was restored", commits(Commits{Begun: 90, Succeeded: 90, Failed: 2}, &Checkpoint{})},
		{"refused on a restore of Flink 1", "warning suspected dropped-commits", "as it was restored", func(f fixture) {
			commits(Commits{Begun: 90, Succeeded: 90, Failed: 2}, &Checkpoint{})(f)
			f.Version = "1.20.3"
		}},
		{"all committed", "", "", commits(Commits{Begun: 90, Succeeded: 90}, nil)},
		{"invented key", "warning confirmed unknown-key", "The real key is slot.request.timeout.", invented("slot.timeout")},
		{"beside the real one", "info confirmed unknown-key", "is set too", invented("slot.timeout", "slot.request.timeout")},
	})
}
