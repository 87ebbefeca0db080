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
