package txn

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// eachCaptured runs the test on the listings of real Flink jobs whose names match.
func eachCaptured(t *testing.T, pattern string, test func(t *testing.T, name string, samples []Sample)) {
	t.Helper()
	paths, err := filepath.Glob("../../testdata/listings/" + pattern + ".flink-*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			test(t, filepath.Base(path), parseListing(t, string(text)))
		})
	}
}

func sinkIn(q Query, samples []Sample) *Sink { return Assess(snapshotOf(q, samples)).Sinks["p"] }

func TestCapturedPairsOfJobsCollide(t *testing.T) {
	eachCaptured(t, "two-*", func(t *testing.T, name string, samples []Sample) {
		assert.NotEmpty(t, sinkIn(gate(Deploy{Upgrade: true}), samples).Collision)
		if !strings.Contains(name, "pooling") {
			assert.NotEmpty(t, sinkIn(Query{}, samples).Collision, "without the gate")
		}
		// Wherever a run begins, the gate must not settle on "no collision".
		for first := range samples {
			s := sinkIn(gate(Deploy{Upgrade: true}), samples[first:first+1])
			assert.True(t, s.Collision != "" || s.unsettled, "sample %d", first)
		}
	})
}

func TestCapturedSingleJobsNeverCollideInAnyWindow(t *testing.T) {
	eachCaptured(t, "one-*", func(t *testing.T, _ string, samples []Sample) {
		for first := range samples {
			for last := first; last < len(samples); last++ {
				for _, q := range []Query{{}, gate(Deploy{})} {
					s := sinkIn(q, samples[first:last+1])
					require.Empty(t, s.Collision, "samples %d to %d: %s", first, last, s.collisionSign)
				}
			}
		}
	})
}

// The expected values are the settings that the jobs were started with.
func TestCapturedJobsShowTheirLifeAndSettings(t *testing.T) {
	for pattern, want := range map[string]struct {
		life        Life
		parallelism int32
		interval    float64
	}{
		"one-healthy":              {Running, 3, 2},
		"stopped":                  {Stopped, 3, 2},
		"one-after-a-collision":    {Running, 1, 1},
		"one*-failing-checkpoints": {Running, 2, 0},
		"one-sparse":               {Running, 3, 0.5},
		"one-pooling-sparse":       {Running, 3, 0},
		"one*-idle":                {Running, 1, 0},
		"one*-old-checkpoint":      {Running, 2, 0.5},
		"one-looping":              {Looping, 2, 0},
		"one-pooling-looping":      {Looping, 0, 0}, // its subtasks cannot be told from idle ones
		"one-fresh-looping":        {Looping, 1, 0},
	} {
		eachCaptured(t, pattern, func(t *testing.T, _ string, samples []Sample) {
			s := sinkIn(gate(Deploy{}), samples)
			assert.Equal(t, want.life, s.Life)
			assert.Equal(t, want.parallelism, s.Parallelism())
			if want.interval > 0 {
				assert.InEpsilon(t, want.interval, s.Interval.Seconds(), 0.1)
			}
		})
	}
}

// Two real jobs in step passed through these listings, in which only the epochs differ from one job's.
func TestEachPhaseOfALockstepIsWatched(t *testing.T) {
	const commits = "p-0-7 CompleteCommit epoch=1 start=-2s\np-0-8 CompleteCommit epoch=1 start=-1s\n"
	for listing, watched := range map[string]bool{
		"p-0-9 Empty epoch=1\np-0-10 Ongoing epoch=0 start=-300ms topic=t1": true,
		"p-0-9 Empty epoch=3\np-0-10 Ongoing epoch=1 start=-200ms topic=t1": true,
		"p-0-9 Empty epoch=1\np-0-10 Empty epoch=0":                         true,
		"p-0-9 Ongoing epoch=1 start=-5ms topic=t1\np-0-10 Empty epoch=0":   true,
		// One job under transaction version 2, where a commit raises the epoch.
		"p-0-9 Ongoing epoch=0 start=-5ms topic=t1":                         false,
		"p-0-9 Empty epoch=0\np-0-10 Ongoing epoch=0 start=-300ms topic=t1": false,
	} {
		s := sinkIn(gate(Deploy{Upgrade: true}), parseListing(t, commits+listing))
		assert.Equal(t, watched, s.unsettled, listing)
		assert.Empty(t, s.Collision, listing)
	}
}
