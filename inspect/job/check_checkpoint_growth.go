package job

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"example.com/fkinspect/inspect"
)

const (
	// Growth is this many checkpoints, each larger than the one before, which
	// together add growthShare and growthBytes.
	growthRun   = 8
	growthShare = 0.1
	growthBytes = 1 << 20
	// It fails a run only in a job this old, with this much state.
	settledAge  = 24 * time.Hour
	settledSize = 1 << 30
)

// checkpointGrowthCheck reports state that only grows. It must not flag the
// sawtooth of windows or of compaction. A young job that fills its windows or
// its TTL looks like a leak, so growth is never more than suspected, and is
// only a note until the job is a day old.
var checkpointGrowthCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "job-checkpoint-growth",
		Article: "checkpoint-growth",
		Finds:   "Each of a job's recent checkpoints is larger than the one before.",
	},
	Judge: eachJob(func(_ *Snapshot, j *Job) []inspect.Finding {
		run := j.growing()
		if len(run) < growthRun {
			return nil
		}
		newest, oldest := run[0], run[len(run)-1]
		added, took := newest.Size-oldest.Size, newest.Began.Sub(oldest.Began)
		if added < growthBytes || float64(added) < growthShare*float64(oldest.Size) {
			return nil
		}
		f := j.finding(nil)
		f.Confidence = inspect.Suspected
		if j.Now.Sub(j.Submitted) < settledAge || newest.Size < settledSize {
			f.Severity = inspect.Info
		}
		f.Summary = sentence("the state of %s has grown with each of its last %d checkpoints, from %s to %s in %s.",
			j.Label(), len(run), size(oldest.Size), size(newest.Size), inspect.Span(took))
		f.Note("checkpoints", fmt.Sprintf("%d to %d", oldest.ID, newest.ID))
		f.Note("submitted", j.ago(j.Submitted))
		f.Settle = "A window or a TTL that is still filling looks the same. Look again after the longest of them has passed."
		return []inspect.Finding{f}
	}),
}

// growing returns the latest completed checkpoints, newest first, for as long as each is larger than the next.
func (j *Job) growing() (run []Checkpoint) {
	if j.Checkpoints == nil {
		return nil
	}
	for _, c := range j.Checkpoints.History {
		if c.Status != Completed || c.Savepoint {
			continue
		}
		if len(run) > 0 && c.Size >= run[len(run)-1].Size {
			break
		}
		run = append(run, c)
	}
	return run
}

func size(bytes int64) string { return humanize.IBytes(uint64(max(0, bytes))) }
