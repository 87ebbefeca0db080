package flinkx

import (
	"cmp"
	"context"
	"path"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/fkinspect/inspect/checkpoint"
)

// successorReads bounds how many checkpoints of other jobs are read. A
// successor whose id is far ahead has committed something, and Kafka shows that.
const successorReads = 8

// FindSuccessor looks for a later checkpoint of the same sinks in the
// directories beside the job's own, and sets c.Newer if it finds one.
//
// A job that is restored gets a new job id, and so a new directory. Until it has
// committed something, nothing else shows that the old directory is out of date.
// The search is an extra safeguard, so what it may not read is passed over.
func FindSuccessor(ctx context.Context, c *checkpoint.Checkpoint) {
	var stores stores
	file, err := stores.locate(c.Path)
	if err != nil || !c.Latest {
		return
	}
	candidates := laterCheckpoints(ctx, file, c.ID)
	for _, candidate := range candidates[:min(len(candidates), successorReads)] {
		other, err := stores.read(ctx, candidate)
		if err == nil && slices.ContainsFunc(other.Prefixes, func(prefix string) bool { return slices.Contains(c.Prefixes, prefix) }) {
			c.Newer, c.Latest = other.Path, false
			return
		}
	}
}

// laterCheckpoints returns the newest _metadata of each job beside this file's,
// where it has a higher id and is no older, lowest id first.
func laterCheckpoints(ctx context.Context, file location, id int64) (later []location) {
	root := file.parent().parent().parent()
	written, _ := file.store.findFile(ctx, file.path)
	jobs, _ := root.store.list(ctx, root.path)

	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(parallelReads)
	for _, job := range slices.DeleteFunc(jobs, func(name string) bool { return !isJobID(name) }) {
		group.Go(func() error {
			dir := root.child(job)
			names, _ := dir.store.list(ctx, dir.path)
			if other, found, _ := newest(ctx, dir, names, id); found {
				if at, _ := other.store.findFile(ctx, other.path); !at.Before(written) {
					mu.Lock()
					defer mu.Unlock()
					later = append(later, other)
				}
			}
			return nil
		})
	}
	_ = group.Wait() // none of them fails
	idOf := func(file location) int64 { return checkpointID(path.Base(file.parent().path)) }
	slices.SortFunc(later, func(a, b location) int { return cmp.Compare(idOf(a), idOf(b)) })
	return later
}
