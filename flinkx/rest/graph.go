package rest

import (
	"context"
	"slices"
	"strings"

	"example.com/fkinspect/inspect/job"
)

type jobReply struct {
	State      job.State            `json:"state"`
	Now        millis               `json:"now"`
	Timestamps map[job.State]millis `json:"timestamps"`
	Vertices   []struct {
		ID          string         `json:"id"`
		Name        string         `json:"name"`
		Parallelism int            `json:"parallelism"`
		SlotGroup   string         `json:"slotSharingGroupId"`
		Tasks       map[string]int `json:"tasks"`
	} `json:"vertices"`
	Plan struct {
		Type  string     `json:"type"`
		Nodes []planNode `json:"nodes"`
	} `json:"plan"`
}

type planNode struct {
	ID          string `json:"id"`
	Description string `json:"description"`
	Inputs      []struct {
		ID       string `json:"id"`
		Strategy string `json:"ship_strategy"`
	} `json:"inputs"`
}

// readGraph reads the job's state and operators. The request also makes Flink refresh its metrics.
func (r *reader) readGraph(ctx context.Context) bool {
	var reply jobReply
	err := r.get(ctx, r.path, &reply)
	if err == nil && reply.State == "" {
		err = errNotFlink
	}
	if !r.succeeded("its state", err) {
		return false
	}
	j := r.job
	j.State, j.Batch = reply.State, reply.Plan.Type == "BATCH"
	j.Now = reply.Now.time()
	if since := reply.Timestamps[reply.State]; since > 0 { // a job that has no graph yet has no times either
		j.Since = since.time()
	}

	j.Operators = nil
	operators := map[string]*job.Operator{}
	for _, v := range reply.Vertices {
		o := &job.Operator{
			ID: v.ID, Name: v.Name, Parallelism: v.Parallelism, SlotGroup: v.SlotGroup,
			Running:  v.Tasks["RUNNING"],
			Starting: v.Tasks["DEPLOYING"] + v.Tasks["INITIALIZING"] + v.Tasks["CANCELING"] + v.Tasks["CANCELED"] + v.Tasks["FAILED"],
			Waiting:  v.Tasks["CREATED"] + v.Tasks["SCHEDULED"],
		}
		operators[v.ID], j.Operators = o, append(j.Operators, o)
	}

	declared := slices.ContainsFunc(reply.Plan.Nodes, func(n planNode) bool { return n.mentions("watermark=[") })
	for _, node := range reply.Plan.Nodes {
		o := operators[node.ID]
		if o == nil {
			continue
		}
		o.EventTime = node.waitsForEventTime(declared)
		for _, input := range node.Inputs {
			if from := operators[input.ID]; from != nil {
				o.Inputs = append(o.Inputs, from)
				o.Keyed = o.Keyed || strings.HasPrefix(input.Strategy, "HASH")
			}
		}
	}
	return true
}

// waitsForEventTime recognises windows and joins on event time. In SQL those on
// processing time have the same names, so a watermark must be declared too.
func (n planNode) waitsForEventTime(declared bool) bool {
	sql := n.mentions("WindowAggregate(", "WindowJoin(", "WindowRank(", "WindowDeduplicate(", "TemporalJoin(", "isRowTime=true")
	return n.mentions("EventTimeTrigger", "EventTimeWindows", "EventTimeSessionWindows", "Interval Join") ||
		sql && declared && !n.mentions("proctime", "PROCTIME")
}

func (n planNode) mentions(parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(n.Description, part) })
}
