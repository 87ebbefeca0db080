package render

import (
	"fmt"
	"strconv"

	"github.com/jedib0t/go-pretty/v6/text"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/job"
)

// operatorsShown bounds the lines of a large graph, which would push the problems off the screen.
const operatorsShown = 15

// jobs writes one job with its operators, or a line for each of several.
func (p *page) jobs(jobs []job.Row) {
	if len(jobs) == 0 {
		return
	}
	if len(jobs) > 1 {
		p.heading("JOBS", text.FgCyan)
		var lines [][]string
		for _, j := range jobs {
			lines = append(lines, []string{j.Name, string(j.State), lastCheckpoint(j)})
		}
		p.grid([]string{"NAME", "STATE", "LAST CHECKPOINT"}, lines)
		return
	}

	j := jobs[0]
	p.heading(fmt.Sprintf("JOB  %s  %s", j.Name, j.State), text.FgCyan)
	p.paragraph(fmt.Sprintf("Id %s; last checkpoint: %s", j.ID, lastCheckpoint(j)))
	if j.State.Ended() || len(j.Operators) == 0 {
		return
	}
	listing(p, []string{"OPERATOR", "TASKS", "BUSY", "BLOCKED", "WATERMARK"}, j.Operators, operatorsShown, func(o job.OperatorRow) []string {
		return []string{o.Name, strconv.Itoa(o.Parallelism), shareOf(o.Busy), shareOf(o.Backpressured), orDash(o.Watermark, inspect.Moment)}
	})
}

func lastCheckpoint(j job.Row) string {
	switch {
	case j.CheckpointID != nil:
		return fmt.Sprintf("%d, %s ago", *j.CheckpointID, spanOf(*j.CheckpointAge))
	case j.CheckpointInterval == nil:
		return "unknown"
	case *j.CheckpointInterval == 0:
		return "none, switched off"
	}
	return "none"
}
