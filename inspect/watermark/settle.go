package watermark

import (
	"slices"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/job"
)

// settle ends a finding about a quiet partition with what the running job
// shows, if that is anything. A watermark that merely moves shows nothing: the
// job may not have reached the end of the partition yet.
func (a *Assessment) settle(v *verdict, f *inspect.Finding) {
	switch split, reads := a.Reading.Split(v.Partition); {
	case reads && split.Holds && a.Idleness == 0:
		a.confirm(f, "has stalled on it")
	case reads && split.Watermark != job.NoWatermark && split.Watermark.Time().After(v.Sample.Latest):
		a.clear(f, split.Watermark)
	default:
		a.stallUnlessIdle(f)
	}
}

// settleSpare does the same for readers without a partition, which allow no watermark at all.
func (a *Assessment) settleSpare(f *inspect.Finding) {
	switch split, reads := a.Reading.Split(a.Splits[0].Partition); {
	case reads && a.Idleness == 0 && slices.ContainsFunc(a.Reading.Stalls, func(s job.Stall) bool { return s.Spare > 0 }):
		a.confirm(f, "has stalled on them")
	case reads && split.Watermark != job.NoWatermark:
		a.clear(f, split.Watermark)
	default:
		a.stallUnlessIdle(f)
	}
}

func (a *Assessment) confirm(f *inspect.Finding, how string) {
	j := a.Reading.Job
	f.Confidence, f.Subject.JobID, f.Subject.Job = inspect.Confirmed, j.ID, j.Name
	f.Summary += " The watermark of " + j.Label() + " " + how + "."
}

func (a *Assessment) clear(f *inspect.Finding, watermark job.Watermark) {
	a.confirm(f, "has moved on regardless")
	f.Severity, f.Names["cured"] = inspect.Info, "yes"
	f.Note("job's watermark", watermark.String())
}

// WithJob adds to the findings a stall of the running job that none of them
// explains, and returns a gap if the job has nothing to do with this source.
func (a *Assessment) WithJob(findings []inspect.Finding) ([]inspect.Finding, []inspect.Gap) {
	r := a.Reading
	if r == nil || !r.Whole {
		return findings, nil
	}
	if !slices.ContainsFunc(a.Splits, func(s *Split) bool { _, reads := r.Split(s.Partition); return reads }) {
		return findings, []inspect.Gap{{Reason: inspect.Unsupported, Scope: r.Job.Label(), Detail: "it reads none of these partitions; choose another with --job"}}
	}
	if !slices.ContainsFunc(findings, func(f inspect.Finding) bool { return f.Subject.JobID != "" && f.Severity != inspect.Info }) {
		findings = append(findings, r.StallFindings(a.IdleAfter)...)
	}
	return findings, nil
}
