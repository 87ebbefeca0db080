package job

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/fkinspect/inspect"
)

// slotPatience is how long new TaskManagers may take to arrive.
const slotPatience = 2 * time.Minute

// noSlotsCheck reports a job that cannot get its slots. It must not fail a run
// for a job that has just been submitted or restarted, while its TaskManagers
// start, nor flag a batch job, whose later stages wait by design.
var noSlotsCheck = inspect.Check[*Snapshot]{
	Rule: inspect.Rule{
		ID:      "job-no-slots",
		Article: "not-enough-slots",
		Finds:   "A job waits for slots, or has failed for want of them.",
	},
	Judge: func(s *Snapshot) (findings []inspect.Finding) {
		for _, j := range s.Jobs {
			f := j.finding(nil)
			f.Severity = inspect.Critical
			waited, waits := j.waited()
			short := s.Slots != nil && s.Slots.Free < max(1, j.slotsNeeded())
			f.Summary = sentence("%s has waited %s for slots.", j.Label(), inspect.Span(waited))
			switch {
			case j.starved():
				f.Summary = sentence("%s failed %s for want of slots, and is %s.", j.Label(), j.ago(j.Failures[0].At), j.State)
			case !waits, !short && (waited < slotPatience || j.State == Created):
				continue
			case waited < slotPatience:
				f.Severity = inspect.Info
				f.Summary += " TaskManagers may still be starting."
			case j.State == Created:
				f.Suspect("The adaptive scheduler does not say since when it waits, and pauses like this to rescale. Look again in a minute.")
			}
			if needed := j.slotsNeeded(); needed > 0 {
				f.Note("needs", inspect.Count(needed, "slot"))
			}
			if s.Slots != nil {
				f.Note("cluster has", fmt.Sprintf("%d, of which %d free", s.Slots.Total, s.Slots.Free))
			}
			findings = append(findings, f)
		}
		return findings
	},
}

// starved reports whether the job last failed for want of slots, and has not got them since.
func (j *Job) starved() bool {
	return j.downAfterFailure() && strings.Contains(j.Failures[0].Trace, "NoResourceAvailableException") &&
		(j.State == Failed || !j.State.Ended())
}

// waited reports whether the job waits for slots, and for how long it has. The
// adaptive scheduler keeps a job CREATED, with no subtasks, until it has enough.
func (j *Job) waited() (time.Duration, bool) {
	since := j.Since
	if len(j.Failures) > 0 {
		since = inspect.Later(since, j.Failures[0].At)
	}
	unplaced := slices.ContainsFunc(j.Operators, func(o *Operator) bool { return o.Waiting > 0 })
	return j.Now.Sub(since), j.State == Created || j.State == Running && unplaced && !j.Batch
}

// slotsNeeded sums the highest parallelism of each slot sharing group.
func (j *Job) slotsNeeded() (slots int) {
	widest := map[string]int{}
	for _, o := range j.Operators {
		widest[o.SlotGroup] = max(widest[o.SlotGroup], o.Parallelism)
	}
	for _, parallelism := range widest {
		slots += parallelism
	}
	return slots
}
