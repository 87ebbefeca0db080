package cli

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/fkinspect/flinkx"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/job"
)

// parallelCheckpoints bounds the _metadata files that are in memory at once.
const parallelCheckpoints = 4

// A claim is what a command's other flags say of a job's prefixes.
type claim struct {
	// implied prefixes are those of a job named with --job, unless its checkpoint says otherwise.
	implied []string
	// held is a checkpoint that the user gave. Its path may name its job. It may be nil.
	held *checkpoint.Checkpoint
}

// owners finds the prefixes of the jobs. Every job that may still commit is
// asked, even beside one named with --job: it may be that one's successor.
func (t *flinkTarget) owners(ctx context.Context, all []*job.Job, c claim) (*job.Owners, error) {
	var named *job.Job
	if t.job != "" || len(t.prefixes) > 0 {
		var err error
		if named, err = (job.Query{Job: t.job}).ChooseOne(all); err != nil {
			return nil, err
		}
	}
	var owners job.Owners
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(parallelCheckpoints)
	for _, j := range all {
		if named != nil && j != named && j.State.Ended() {
			continue
		}
		group.Go(func() error {
			prefixes, doubt := t.prefixesOf(ctx, j, j == named)
			switch {
			case j == named && len(t.prefixes) > 0:
				prefixes, doubt = append(prefixes, t.prefixes...), ""
			case doubt != "" && c.held != nil && slices.Contains(strings.Split(c.held.Path, "/"), j.ID):
				prefixes, doubt = append(prefixes, c.held.Prefixes...), ""
			case doubt != "" && j == named:
				prefixes = append(prefixes, c.implied...)
			}
			mu.Lock()
			defer mu.Unlock()
			owners.Add(j, prefixes...)
			if doubt != "" && !j.State.Ended() && (named == nil || j.Name == named.Name) {
				owners.Unplaced = append(owners.Unplaced, job.Unplaced{Job: j, Why: doubt})
			}
			return nil
		})
	}
	_ = group.Wait() // each job keeps its own doubt
	slices.SortFunc(owners.Unplaced, func(a, b job.Unplaced) int { return strings.Compare(a.ID, b.ID) })
	return &owners, nil
}

// prefixesOf reads the prefixes in a job's checkpoint, and says why it may have others, if it may.
func (t *flinkTarget) prefixesOf(ctx context.Context, j *job.Job, named bool) (prefixes []string, doubt string) {
	if gaps := t.Describe(ctx, j); len(gaps) > 0 {
		return nil, gaps[0].Detail
	}
	if !named && !j.MayWriteTransactions() {
		return nil, ""
	}
	var latest *job.Checkpoint
	if j.Checkpoints != nil {
		latest = j.Checkpoints.Restorable()
	}
	if latest == nil {
		return nil, "it has no checkpoint in storage"
	}
	held, err := readReported(ctx, latest.Path)
	if err != nil {
		// Without the error, which holds the path, and so any credentials in it.
		return nil, "its checkpoint cannot be read from here"
	}
	if gaps := held.Gaps(checkpoint.Transactions); len(gaps) > 0 {
		return held.Prefixes, "part of its checkpoint cannot be read"
	}
	if j.Checkpoints.Last == nil && latest == j.Checkpoints.Restored {
		return held.Prefixes, "it has no checkpoint of its own yet"
	}
	return held.Prefixes, ""
}

// readReported reads a checkpoint that Flink has reported. A running job may
// have replaced it since, and then its newest will do.
func readReported(ctx context.Context, uri string) (held *checkpoint.Checkpoint, err error) {
	held, err = flinkx.ReadCheckpoint(ctx, uri)
	if dir, name := path.Split(uri); strings.HasPrefix(name, "chk-") {
		for tries := 0; err != nil && tries < 3; tries++ {
			held, err = flinkx.ReadCheckpoint(ctx, dir)
		}
	}
	return held, err
}

// askOwners is for a command that can do without Flink: if the jobs cannot be listed, that is a gap.
func (t *flinkTarget) askOwners(ctx context.Context, c claim) (*job.Owners, []inspect.Gap, error) {
	all, err := t.Jobs(ctx)
	if err != nil {
		return nil, unheard(err), nil
	}
	owners, err := t.owners(ctx, all, c)
	return owners, nil, err
}
