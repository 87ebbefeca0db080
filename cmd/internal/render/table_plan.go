package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/plan"
)

var colourOfOutcome = map[plan.Outcome]text.Color{
	plan.Planned: text.FgCyan,
	plan.Done:    text.FgGreen,
	plan.Refused: text.FgYellow,
	plan.Unknown: text.FgRed,
}

// Prompt shows a plan, and asks for the words that confirm it.
func Prompt(w io.Writer, pl *plan.Plan, findings []inspect.Finding) error {
	p := newPage(w)
	for _, problem := range fold(findings) {
		p.problem(problem)
	}
	p.plan(pl)
	p.section()
	_, err := fmt.Fprintf(w, "%sTo go ahead, type %s: ", p, plain(pl.Answer))
	return err
}

// plan writes the actions, together where they have one outcome for one reason.
func (p *page) plan(pl *plan.Plan) {
	if pl == nil || len(pl.Actions) == 0 {
		return
	}
	var groups [][]plan.Action
	for _, a := range pl.Actions {
		i := slices.IndexFunc(groups, func(g []plan.Action) bool { return g[0].Outcome == a.Outcome && g[0].Reason == a.Reason })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], a)
	}
	for _, group := range groups {
		p.actions(group)
	}

	p.section()
	p.field("Cluster", pl.ClusterID)
	if pl.Count(plan.Planned)+pl.Count(plan.Done) > 0 {
		switch {
		case pl.Unblocks == nil:
			p.field("Unblocks", "unknown, as the consumer groups could not be read")
		case len(pl.Unblocks) == 0:
			p.field("Unblocks", "no consumer group that can be seen")
		case len(pl.Leaves) > 0:
			p.field("Unblocks", inspect.Some(pl.Unblocks, namesShown)+", as far as the next open transaction")
		default:
			p.field("Unblocks", inspect.Some(pl.Unblocks, namesShown))
		}
		if len(pl.Leaves) > 0 {
			p.field("Leaves", inspect.Some(pl.Leaves, namesShown)+" open on the same partitions")
		}
		p.field("Then", pl.Afterwards)
	}
	p.field("Audit", pl.AuditLog)
	p.command("Next", pl.NextCommand)
}

func (p *page) actions(group []plan.Action) {
	first := group[0]
	heading := strings.ToUpper(string(first.Outcome)) + "  " + string(first.Verb)
	if first.Forced {
		heading += ", accepting data loss"
	}
	p.heading(heading, colourOfOutcome[first.Outcome])

	// Every transaction is listed, however many: it is what the operator confirms.
	var rows [][]string
	var partitions []inspect.Partition
	for _, a := range group {
		partitions = append(partitions, a.Partitions...)
		if a.TransactionalID != nil || a.ProducerID != nil {
			rows = append(rows, []string{valueOr(a.TransactionalID, "-"), orDash(a.ProducerID, number), orDash(a.Epoch, number), orDash(a.Age, spanOf)})
		}
	}
	if len(rows) > 0 {
		p.grid([]string{"TRANSACTION", "PRODUCER", "EPOCH", "OPEN FOR"}, rows)
	}
	if first.Outcome != plan.Refused {
		amount := "its records"
		if records := plan.RecordsAtMost(group); records != nil {
			amount = "at most " + inspect.Count(*records, "record")
		}
		p.field(map[plan.Verb]string{plan.Abort: "Discards", plan.Commit: "Releases"}[first.Verb], amount+" on "+partitionList(partitions))
	}
	p.field(map[bool]string{false: "Because", true: "Despite"}[first.Forced && first.Outcome != plan.Unknown], first.Reason)
	p.command("Next", first.NextCommand)
}
