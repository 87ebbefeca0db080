package job

import (
	"fmt"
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
			waiting, waited := j.waiting()
			switch {
			case j.starved():
				f.Summary = sentence("%s failed %s for want of slots, and is %s.", j.Label(), j.ago(j.Failures[0].At), j.State)
			case waiting == 0:
				continue
			case waited >= slotPatience:
				f.Summary = sentence("%s has waited %s for slots for %s.", j.Label(), inspect.Span(waited), inspect.Count(waiting, "subtask"))
			case s.Slots != nil && s.Slots.Free < j.slotsNeeded():
				f.Severity = inspect.Info
				f.Summary = sentence("%s has waited %s for slots for %s. TaskManagers may still be starting.",
					j.Label(), inspect.Span(waited), inspect.Count(waiting, "subtask"))
			default:
				continue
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
	return len(j.Failures) > 0 && strings.Contains(j.Failures[0].Trace, "NoResourceAvailableException") &&
		!j.up() && (j.State == Failed || !j.State.Ended())
}

// waiting counts the subtasks that have no slot, and says since when. The
// adaptive scheduler keeps a job CREATED until it has enough.
func (j *Job) waiting() (subtasks int, waited time.Duration) {
	if j.Batch || j.State != Running && j.State != Created {
		return 0, 0
	}
	for _, o := range j.Operators {
		subtasks += o.Waiting
	}
	return subtasks, j.Now.Sub(j.Since)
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
