package txn

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// scanned returns a snapshot with only those ids of a listing that a scan would read.
func scanned(t *testing.T, q Query, listing string) *Snapshot {
	t.Helper()
	all := parseListing(t, listing)[0]
	s := snapshotOf(q, []Sample{all})
	var ids []string
	if s.Census != nil {
		ids = s.Census.Telling(q)
	}
	for id, entry := range all.IDs {
		if entry.State.Open() {
			ids = append(ids, id)
		}
	}
	read := Sample{At: all.At, IDs: map[string]Entry{}}
	for ; len(ids) > 0; ids = q.Neighbours(read) {
		for _, id := range ids {
			entry := all.IDs[id]
			entry.ID = id
			read.IDs[id] = entry
		}
	}
	read.Thin()
	s.Samples[0] = read
	return s
}

// lines returns a line of a listing for each n from first to last.
func lines(first, last int, line func(n int) string) string {
	var text strings.Builder
	for n := first; n <= last; n++ {
		text.WriteString(line(n) + "\n")
	}
	return text.String()
}

func empty(subtask int) func(int) string {
	return func(n int) string { return fmt.Sprintf("p-%d-%d Empty", subtask, n) }
}

func TestTheIntervalIsFoundBehindAPause(t *testing.T) {
	committed := func(n int) string { return fmt.Sprintf("p-0-%d CompleteCommit start=%dm", n, (n-100)*10) }
	s := scanned(t, Query{}, "at 6m\n"+lines(1, 20, committed)+lines(21, 99, empty(0))+"p-0-100 Ongoing start=0s")
	assert.InDelta(t, 10, Assess(s).Sinks["p"].Interval.Minutes(), 0.01)
	assert.Empty(t, findings(s))
}

func TestARestoreIsSeenWhicheverSubtaskWroteLast(t *testing.T) {
	for last := range 2 {
		listing := "at 2h\n"
		for subtask := range 2 {
			committed := func(n int) string {
				return fmt.Sprintf("p-%d-%d CompleteCommit start=%dms", subtask, n, (n-8)*60_000-(subtask^last))
			}
			listing += lines(1, 8, committed) + lines(9, 90, empty(subtask)) + fmt.Sprintf("p-%d-50 Empty epoch=2\n", subtask)
		}
		assert.Equal(t, unsettled, findings(scanned(t, plain, listing)), "subtask %d", last)
	}
}

func TestJobsCollideAtAnyRatioOfIntervals(t *testing.T) {
	// front is a job that has reached id n at time 0.
	front := func(n, seconds, offset int) string {
		return lines(n-500, n, func(i int) string {
			state := map[bool]State{false: CompleteCommit, true: Ongoing}[i == n]
			return fmt.Sprintf("p-0-%d %s start=%ds", i, state, (i-n)*seconds-offset)
		})
	}
	for _, intervals := range [][2]int{{60, 60}, {10, 60}, {60, 10}, {10, 600}, {600, 10}} {
		for _, q := range []Query{{}, upgrade} {
			s := scanned(t, q, "at 1s\n"+front(1000, intervals[0], 0)+front(5000, intervals[1], 3))
			assert.NotEmpty(t, Assess(s).Sinks["p"].Collision, intervals)
		}
	}
}

func TestOnlyTheEndsOfAnIdleTrailAreWatched(t *testing.T) {
	watch, _ := Assess(scanned(t, plain, lines(1, 10_000, empty(0)))).Unsettled()
	assert.Less(t, len(watch.IDs), 100)
	assert.Subset(t, watch.IDs, []string{"p-0-1", "p-0-10000", "p-0-10001"})
}
