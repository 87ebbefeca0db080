package txn

import (
	"testing"
	"time"

	"example.com/fkinspect/inspect/job"
)

// askingFlink adds a job under prefix p that entered its state at this time.
func askingFlink(q Query, state job.State, since time.Duration, checkpoints job.Checkpoints) Query {
	q.Flink = &job.Owners{}
	q.Flink.Add(&job.Job{ID: "1", State: state, Since: epoch.Add(since), Checkpoints: &checkpoints}, "p")
	return q
}

func TestFlinkSettlesSuspicion(t *testing.T) {
	every30s := job.Checkpoints{Interval: 30 * time.Second}
	ended, running := askingFlink(Query{}, job.Failed, time.Second, every30s), askingFlink(Query{}, "RESTARTING", 0, every30s)
	succeeded := askingFlink(Query{}, job.Failed, time.Second, every30s)
	succeeded.Flink.Unplaced = []job.Unplaced{{Job: &job.Job{State: job.Running}}}
	wentOn := every30s
	wentOn.Last = &job.Checkpoint{Began: epoch.Add(5 * time.Minute)}
	suspected := []string{"txn-zombie critical suspected"}

	table{
		"ended, however recently":    {ended, "at 2s" + history30s, []string{"txn-zombie critical confirmed"}},
		"alive, however silent":      {running, "at 6m" + history30s, []string{"txn-overdue warning confirmed"}},
		"checkpoints are far apart":  {query: askingFlink(Query{}, job.Running, 0, job.Checkpoints{Interval: 10 * time.Minute}), listing: "at 6m\n p-0-1 Ongoing start=0s"},
		"checkpoints without it":     {askingFlink(Query{}, job.Running, 0, wentOn), "at 6m" + history30s, suspected},
		"used after the job's end":   {askingFlink(Query{}, job.Failed, -time.Second, every30s), "at 6m" + history30s, suspected},
		"written after its end":      {query: ended, listing: "at 2s" + history30s + "at 3s\n p-0-8 Ongoing start=0s topic=t sequence=5"},
		"it may have a successor":    {succeeded, "at 6m" + history30s, suspected},
		"another prefix":             {ended, "at 16m\n q-0-1 Ongoing start=0s timeout=1h", suspected},
		"the gate, on an ended job":  {askingFlink(plain, job.Finished, time.Second, every30s), "at 2s" + stoppedAt0, stopped},
		"the gate, on a silent job":  {askingFlink(plain, job.Running, 0, every30s), "at 24h" + stoppedAt0, []string{"prefix-in-use critical confirmed"}},
		"the gate, for that upgrade": {query: askingFlink(upgrade, job.Running, 0, every30s), listing: "at 24h" + stoppedAt0},
	}.run(t)
}
