package rest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"example.com/fkinspect/inspect/job"
)

type checkpointReply struct {
	ID        int64      `json:"id"`
	Status    job.Status `json:"status"`
	Savepoint bool       `json:"is_savepoint"`
	Began     millis     `json:"trigger_timestamp"`
	Took      millis     `json:"end_to_end_duration"`
	Size      int64      `json:"state_size"`
	Path      string     `json:"external_path"`
	Failure   string     `json:"failure_message"`
}

func (c *checkpointReply) checkpoint() *job.Checkpoint {
	if c == nil {
		return nil
	}
	if strings.HasPrefix(c.Path, "<") { // <checkpoint-not-externally-addressable>
		c.Path = ""
	}
	reason, _, _ := strings.Cut(c.Failure, ". ")
	return &job.Checkpoint{
		ID: c.ID, Status: c.Status, Savepoint: c.Savepoint, Began: c.Began.time(), Took: c.Took.duration(),
		Size: c.Size, Path: c.Path, Reason: reason,
	}
}

func (r *reader) readCheckpoints(ctx context.Context) {
	if r.job.State == job.Initializing {
		return // it has none yet, and Flink answers 500
	}
	var config struct {
		Interval millis `json:"interval"`
		MinPause millis `json:"min_pause"`
		Timeout  millis `json:"timeout"`
	}
	err := r.get(ctx, r.path+"/checkpoints/config", &config)
	if errors.Is(err, errNotFound) { // "Checkpointing is not enabled for this job"
		r.job.Checkpoints = &job.Checkpoints{}
		return
	}
	var stats struct {
		Counts struct {
			Failed int `json:"failed"`
		} `json:"counts"`
		Latest struct {
			Completed *checkpointReply `json:"completed"`
			Savepoint *checkpointReply `json:"savepoint"`
			Restored  *checkpointReply `json:"restored"`
		} `json:"latest"`
		History []checkpointReply `json:"history"`
	}
	if err == nil {
		// A job that has not been scheduled yet has settings, and no history.
		if err = r.get(ctx, r.path+"/checkpoints", &stats); errors.Is(err, errNotFound) {
			err = nil
		}
	}
	if !r.succeeded("its checkpoints", err) {
		return
	}
	c := &job.Checkpoints{
		Interval: config.Interval.duration(), MinPause: config.MinPause.duration(), Timeout: config.Timeout.duration(),
		Failed: stats.Counts.Failed,
		Last:   stats.Latest.Completed.checkpoint(), Savepoint: stats.Latest.Savepoint.checkpoint(), Restored: stats.Latest.Restored.checkpoint(),
	}
	for _, entry := range stats.History {
		c.History = append(c.History, *entry.checkpoint())
	}
	slices.SortFunc(c.History, func(a, b job.Checkpoint) int { return cmp.Compare(b.ID, a.ID) })
	r.job.Checkpoints = c
}

// readProgress reads how far a troubled checkpoint got, up to the first
// operator that did not finish it. That only adds detail to a verdict, and the
// checkpoint may have left the history since, so a failure is no gap.
func (r *reader) readProgress(ctx context.Context) {
	troubled := r.job.Troubled()
	if troubled == nil {
		return
	}
	for _, o := range r.job.Operators {
		var reply struct {
			Subtasks []struct {
				Index      int32  `json:"index"`
				Status     string `json:"status"`
				Aborted    bool   `json:"aborted"`
				Delay      millis `json:"start_delay"`
				Checkpoint struct {
					Sync  millis `json:"sync"`
					Async millis `json:"async"`
				} `json:"checkpoint"`
				Alignment struct {
					Duration millis `json:"duration"`
				} `json:"alignment"`
			} `json:"subtasks"`
		}
		if o.Running+o.Starting+o.Waiting == 0 {
			continue // it has finished, and takes no part
		}
		if r.get(ctx, fmt.Sprintf("%s/checkpoints/details/%d/subtasks/%s", r.path, troubled.ID, url.PathEscape(o.ID)), &reply) != nil {
			return
		}
		var missing []job.Phases
		for _, s := range reply.Subtasks {
			if reported := s.Status == "completed"; !reported || s.Aborted {
				missing = append(missing, job.Phases{
					Subtask: s.Index, Reported: reported, Delay: s.Delay.duration(), Alignment: s.Alignment.Duration.duration(),
					Sync: s.Checkpoint.Sync.duration(), Async: s.Checkpoint.Async.duration(),
				})
			}
		}
		if len(missing) > 0 {
			r.job.Checkpoints.Holdup = &job.Holdup{Operator: o, Subtasks: missing}
			return
		}
	}
}
