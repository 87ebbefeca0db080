package plan

import (
	"fmt"

	"example.com/fkinspect/inspect"
)

// Refusal returns a plan that was refused before any transaction was looked at.
func Refusal(verb Verb, clusterID, reason string) *Plan {
	return &Plan{ClusterID: clusterID, Actions: []Action{{Verb: verb, Outcome: Refused, Reason: reason}}}
}

// Conclusion says in one line what became of the plan.
func (p *Plan) Conclusion() string {
	if len(p.Actions) == 0 {
		return "Nothing to commit: no transaction in the checkpoint is open."
	}
	ended := map[Verb]string{Abort: "aborted", Commit: "committed"}[p.Actions[0].Verb]
	transactions := func(outcome Outcome) string { return inspect.Count(p.Count(outcome), "transaction") }
	refused := ""
	if p.Count(Refused) > 0 {
		refused = fmt.Sprintf(", and %d refused", p.Count(Refused))
	}
	switch {
	case p.Count(Unknown) > 0:
		return fmt.Sprintf("Outcome unknown for %s; %d %s%s.", transactions(Unknown), p.Count(Done), ended, refused)
	case p.Count(Done) > 0:
		return fmt.Sprintf("%s %s and verified%s.", transactions(Done), ended, refused)
	case p.Count(Planned) > 0:
		return fmt.Sprintf("Dry run: %s would be %s%s. Nothing was written.", transactions(Planned), ended, refused)
	}
	return "Refused. Nothing was " + ended + "."
}

// Sequel returns the command to run once the plan is carried out: the write that
// must follow, or else a look at whether anything still blocks its topics.
func (p *Plan) Sequel() []string {
	if p.Next != nil {
		return p.Next
	}
	var topics []string
	for _, a := range p.Actions {
		for _, partition := range a.Partitions {
			topics = append(topics, partition.Topic)
		}
	}
	args := []string{"txn"}
	for _, topic := range inspect.Distinct(topics) {
		args = append(args, "--topic", topic)
	}
	return args
}
