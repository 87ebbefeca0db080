package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/job"
	"example.com/fkinspect/kafkax/kafkatest"
)

// A jobScene is a Flink job in a known condition, and what job must say of it.
type jobScene struct {
	name string
	// quick scenes run on real Flink every time. The others do with
	// FKINSPECT_TEST_FULL=1, and are otherwise replayed.
	quick bool
	// cluster is Flink configuration, for a scene that needs a cluster of its own.
	cluster map[string]string
	stage   func(*stage) *kafkatest.RunningJob
	// finds lists every finding, as "severity check".
	finds []string
	// restored adds the note about repeated commits that Flink 2 gets on Kafka 4.
	restored bool
	verify   func(*testing.T, result)
}

func (s jobScene) on(version kafkatest.FlinkVersion) jobScene {
	if s.restored && version == kafkatest.Flink2 {
		s.finds = slices.Concat(s.finds, []string{"info job-dropped-commits"})
	}
	return s
}

// examine runs job with thresholds that fit a job that is seconds old.
func (jobScene) examine(t *testing.T, url, id string) result {
	t.Helper()
	r := run(t, "job", "--flink", url, "--job", id, "--observe", "3s", "--idle-after", "4s", "-o", "json")
	r.decode(t)
	return r
}

func (s jobScene) check(t *testing.T, r result) {
	t.Helper()
	require.Equal(t, s.finds, found(r), r)
	assert.Empty(t, r.Gaps)
	fails := slices.ContainsFunc(r.Findings, func(f inspect.Finding) bool { return f.Severity != inspect.Info })
	assert.Equal(t, fails, r.exit == 1, r)
	for _, f := range r.Findings {
		assert.NotEmpty(t, f.Cause)
		assert.NotEmpty(t, f.Remedy)
	}
	if s.verify != nil {
		s.verify(t, r)
	}
}

func found(r result) (kinds []string) {
	for _, f := range r.Findings {
		kinds = append(kinds, string(f.Severity)+" "+f.Check)
	}
	return kinds
}

// With FKINSPECT_TEST_RECORD=1 too, this records the replies that [TestJobOnRecordedFlink] replays.
func TestJobOnRealFlink(t *testing.T) {
	kafkatest.EachFlink(t, func(t *testing.T, version kafkatest.FlinkVersion) {
		for _, scene := range jobScenes {
			scene := scene.on(version)
			t.Run(scene.name, func(t *testing.T) {
				if !scene.quick {
					skipUnlessFull(t)
				}
				t.Parallel()
				s := newStage(t, version, scene.cluster)
				id := scene.stage(s).ID

				var r result
				var replies *recording
				// A fault takes time to show in Flink's metrics, and a job on a busy machine may stumble.
				kafkatest.Await(t, fmt.Sprint("the findings ", scene.finds), func() error {
					replies = &recording{Job: id}
					if r = scene.examine(t, replies.record(t, s.flink.URL), id); !slices.Equal(found(r), scene.finds) || len(r.Gaps) > 0 {
						return fmt.Errorf("%s", r)
					}
					return nil
				})
				scene.check(t, r)
				if os.Getenv("FKINSPECT_TEST_RECORD") == "1" && !t.Failed() {
					replies.save(t, recordingPath(version, scene.name))
				}
			})
		}
	})
}

func TestJobOnRecordedFlink(t *testing.T) {
	kafkatest.EachFlink(t, func(t *testing.T, version kafkatest.FlinkVersion) {
		for _, scene := range jobScenes {
			scene := scene.on(version)
			t.Run(scene.name, func(t *testing.T) {
				t.Parallel()
				replies := loadRecording(t, recordingPath(version, scene.name))
				scene.check(t, scene.examine(t, serveHTTP(t, replies), replies.Job))
			})
		}
	})
}

func TestEveryJobCheckHasAScene(t *testing.T) {
	t.Parallel()
	var staged []string
	for _, scene := range jobScenes {
		for _, kind := range scene.finds {
			staged = append(staged, strings.Fields(kind)[1])
		}
	}
	for _, rule := range job.Checks.Rules() {
		assert.Contains(t, staged, rule.ID)
	}
}

// Flink's own settings: metrics are fetched on demand, and at most every 10 s.
func TestJobWaitsForLazyMetricsAndIgnoresOldOnes(t *testing.T) {
	skipUnlessFull(t)
	kafkatest.EachFlink(t, func(t *testing.T, version kafkatest.FlinkVersion) {
		s := newStage(t, version, map[string]string{"metrics.fetcher.update-interval": "10 s", "web.refresh-interval": "3000"})
		input := s.kafka.Topic(t, 2)
		s.feed(input, 1, evenly(1))
		stalled := s.window(input, kafkatest.Job{}).AwaitCheckpoints(3)

		r := run(t, "job", "--flink", s.flink.URL, "--idle-after", "5s", "-o", "json")
		r.decode(t)
		assert.Equal(t, inspect.Confirmed, r.only(t, "job-watermark-stalled").Confidence)
		assert.Empty(t, r.Gaps)
		t.Logf("a stall took %v", r.took)

		// The cache still holds the stall, and nobody asks while it ends.
		s.feed(input, 2, evenly(2))
		stalled.AwaitCheckpoints(25)
		r = run(t, "job", "--flink", s.flink.URL, "--idle-after", "5s", "--observe", "0")
		assert.Equal(t, 0, r.exit, r)
		t.Logf("a healthy job took %v:\n%s", r.took, r)
	})
}
