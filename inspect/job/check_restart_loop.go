package job

import (
	"time"

	"example.com/fkinspect/inspect"
)

const (
	// loopLength is the number of failures that make a loop.
	loopLength = 3
	// A job that fails that often within flapWindow is in a loop even if it checkpoints in between.
	flapWindow = 15 * time.Minute
)

// restartLoopCheck reports a job that keeps failing. It must not flag a job
// that lost one TaskManager, however many tasks that failed, nor one whose
// failures lie days apart, nor a loop that has ended. A job that fails for
// want of slots is left to [noSlotsCheck].
var restartLoopCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "job-restart-loop",
		Article: "restart-loop",
		Finds:   "A job fails again after each restart.",
	},
	Judge: eachJob(func(_ *Snapshot, j *Job) []inspect.Finding {
		loop, progress := j.loop()
		if loop == nil || j.starved() {
			return nil
		}
		f := j.finding(nil)
		root, _ := loop[0].Root()
		f.Summary = sentence("%s has failed %d times in the last %s", j.Label(), len(loop), inspect.Span(j.Now.Sub(loop[len(loop)-1].At)))
		if !progress {
			f.Severity = inspect.Critical
			f.Summary += ", with no checkpoint in between"
		}
		f.Summary += ". The last time, with " + root
		loop[0].describe(j, &f)
		return []inspect.Finding{f}
	}),
}

// loop returns the failures of a restart loop that is still going, newest
// first, and whether the job completes checkpoints between them.
func (j *Job) loop() (loop []Failure, progress bool) {
	outages := j.outages()
	if len(outages) < loopLength {
		return nil, false
	}
	var barren, recent int
	for _, f := range outages {
		// Without checkpoints to show progress, only closeness in time ties failures together.
		if !j.CompletedSince(f.At) && (j.checkpointing() || outages[0].At.Sub(f.At) <= flapWindow) {
			barren++
		}
		if j.Now.Sub(f.At) <= flapWindow {
			recent++
		}
	}
	switch {
	case barren >= loopLength && !j.recovered():
		return outages[:barren], false
	case recent >= loopLength && j.Now.Sub(outages[0].At) <= outages[0].At.Sub(outages[loopLength-1].At):
		return outages[:recent], true
	}
	return nil, false
}

func (j *Job) checkpointing() bool { return j.Checkpoints != nil && j.Checkpoints.Interval > 0 }
