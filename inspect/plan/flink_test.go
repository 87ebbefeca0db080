package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/job"
	"example.com/fkinspect/inspect/txn"
)

// asking has Flink say that the job under the prefix has just entered a state, after this checkpoint.
func (s *scene) asking(prefix string, state job.State, checkpoint int64) *scene {
	s.Flink = &job.Owners{}
	last := &job.Checkpoint{ID: checkpoint, Path: "/somewhere"}
	s.Flink.Add(&job.Job{ID: "1", Name: "orders", State: state, Since: now, Checkpoints: &job.Checkpoints{Last: last}}, prefix)
	return s
}

func TestFlinkHasTheLastWord(t *testing.T) {
	justCrashed := func() *scene { return changed(crashed(), func(s *scene) { s.MaxAge = time.Hour }) }
	owing := func() *scene { return emptyScene().with("p-0-7", txn.Ongoing, 0, 11).promising("p-0-7", 0) }
	unplaced := func(s *scene) {
		s.Flink.Unplaced = []job.Unplaced{{Job: &job.Job{Name: "other", State: job.Running}, Why: "it has no checkpoint"}}
	}
	abort, force := AbortRequest{Prefix: "p"}.Plan, AbortRequest{Prefix: "p", AcceptDataLoss: true}.Plan
	commit := CommitRequest{}.Plan

	for name, test := range map[string]struct {
		*scene
		plan    func(*txn.Snapshot, *checkpoint.Checkpoint) *Plan
		outcome Outcome
		reason  string
	}{
		"without Flink, it waits":    {justCrashed(), abort, Refused, "has not been silent"},
		"an end spares the wait":     {justCrashed().asking("p", job.Failed, 7), abort, Planned, "job orders is FAILED"},
		"another job's end does not": {justCrashed().asking("q", job.Failed, 7), abort, Refused, "has not been silent"},
		"nor does it break promises": {owing().asking("p", job.Canceled, 7), abort, Refused, "promised"},
		"a later savepoint":          {crashed().asking("p", job.Canceled, 8), abort, Refused, "savepoint 8"},
		"restarting":                 {crashed().asking("p", "RESTARTING", 7), force, Refused, "may still commit"},
		"suspended":                  {crashed().asking("p", "SUSPENDED", 7), force, Refused, "may still commit"},
		"another job runs":           {crashed().asking("q", job.Running, 7), abort, Planned, "silent"},
		"a job of unknown prefix":    {changed(crashed().asking("p", job.Failed, 7), unplaced), force, Refused, "job other"},
		"commit after the end":       {owing().asking("p", job.Failed, 7), commit, Planned, "promised"},
		"commit while it lives":      {owing().asking("p", job.Running, 7), commit, Refused, "may still commit"},
		"commit of an old one":       {owing().asking("p", job.Failed, 9), commit, Refused, "savepoint 9"},
	} {
		t.Run(name, func(t *testing.T) {
			action := test.plan(test.Snapshot, test.held).Actions[0]
			assert.Equal(t, test.outcome, action.Outcome)
			assert.Contains(t, action.Reason, test.reason)
		})
	}
}

func TestARefusalLeadsOn(t *testing.T) {
	abort := func(s *scene) Action { return AbortRequest{Prefix: "p"}.Plan(s.Snapshot, s.held).Actions[0] }

	young := changed(crashed(), func(s *scene) { s.MaxAge = 14 * time.Minute })
	assert.Contains(t, abort(young).Reason, "will have been in 4m1s. If you know that it is down, give a shorter --max-age, or have --flink")
	young.edit("p-0-8", func(_ *txn.Entry, w *txn.Write) { w.LastTimestamp = now.Add(-time.Minute).UnixMilli() })
	assert.Contains(t, abort(young).Reason, "will have been in 13m1s")

	withFlinksPath := []string{"abort", "--prefix", "p", "--checkpoint", "/somewhere", "--dry-run"}
	assert.Equal(t, withFlinksPath, abort(changed(crashed().asking("p", job.Failed, 7), func(s *scene) { s.held = nil })).Next)
	assert.Equal(t, withFlinksPath, abort(crashed().asking("p", job.Failed, 8)).Next)
	assert.Empty(t, abort(crashed().asking("p", job.Failed, 7)).Next)
}
