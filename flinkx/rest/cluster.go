package rest

import (
	"context"
	"slices"
	"sync"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/job"
)

// A cluster is what concerns all of a client's jobs. It is read once, however many of them are collected.
type cluster struct {
	once  sync.Once
	jobs  []*job.Job
	slots *job.Slots
	keys  []string
	gaps  []inspect.Gap
	err   error
}

// snapshot begins a snapshot with the cluster, and with its own copy of each job that the query asks about.
func (c *Client) snapshot(ctx context.Context, query job.Query) (*job.Snapshot, []inspect.Gap, error) {
	whole := &c.cluster
	whole.once.Do(func() {
		if whole.jobs, whole.err = c.Jobs(ctx); whole.err == nil {
			c.readCluster(ctx, whole)
		}
	})
	if whole.err != nil {
		return nil, nil, whole.err
	}
	chosen, err := query.Choose(whole.jobs)
	if err != nil {
		return nil, nil, err
	}
	s := &job.Snapshot{Query: query, URL: c.base, Slots: whole.slots, Keys: whole.keys}
	for _, j := range chosen {
		s.Jobs = append(s.Jobs, new(*j))
	}
	return s, slices.Clone(whole.gaps), nil
}

func (c *Client) readCluster(ctx context.Context, whole *cluster) {
	var overview struct {
		Total   int    `json:"slots-total"`
		Free    int    `json:"slots-available"`
		Version string `json:"flink-version"`
	}
	if err := c.get(ctx, "/overview", &overview); err != nil {
		whole.gaps = append(whole.gaps, gapOf("Flink "+c.base, "its slots", err))
	} else {
		whole.slots = &job.Slots{Total: overview.Total, Free: overview.Free}
	}
	for _, j := range whole.jobs {
		j.Version = overview.Version
	}

	var settings []struct {
		Key string `json:"key"`
	}
	if err := c.get(ctx, "/jobmanager/config", &settings); err != nil {
		whole.gaps = append(whole.gaps, gapOf("Flink "+c.base, "its configuration", err))
	}
	for _, setting := range settings {
		whole.keys = append(whole.keys, setting.Key)
	}
	slices.Sort(whole.keys)
}
