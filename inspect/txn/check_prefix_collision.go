package txn

import (
	"fmt"

	"example.com/fkinspect/inspect"
)

// collisionCheck reports two writers under one prefix. It must not flag one
// job, however it restarts, rescales or fails its checkpoints; nor a collision
// that is over; nor a pool of producers whose ids happen to have Flink's shape.
var collisionCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "prefix-collision",
		Article: "transactional-id-collision",
		Finds:   "Two sinks write under one prefix, and abort each other's transactions.",
	},
	Judge: func(a *Assessment) []inspect.Finding {
		var findings []inspect.Finding
		for _, prefix := range repeated(a.Prefixes) {
			f := prefixFinding(prefix)
			f.Severity, f.Summary = inspect.Critical, fmt.Sprintf("Prefix %s is given for two sinks.", prefix)
			findings = append(findings, f)
		}
		for _, s := range a.sinksInOrder() {
			if s.Collision == "" {
				continue
			}
			f := prefixFinding(s.Prefix)
			f.Severity, f.Confidence = inspect.Critical, s.Collision
			f.Summary = fmt.Sprintf("Two writers are using prefix %s. Each can abort the other's transactions, and Flink only logs the loss.", s.Prefix)
			f.Note("sign", s.collisionSign)
			s.noteTopics(&f)
			if s.Collision == inspect.Suspected {
				f.Settle = "Look for a second job or sink with this prefix, or watch for a few checkpoint intervals with --observe."
			}
			f.Next = []string{"txn", "--prefix", s.Prefix, "--upgrade"}
			if a.gates(s.Prefix) {
				f.Next = a.gateArgs(a.Deploy.Upgrade)
			}
			f.Next = append(f.Next, "--observe", "1m")
			findings = append(findings, f)
		}
		return findings
	},
}

func repeated(names []string) []string {
	counts := map[string]int{}
	var twice []string
	for _, name := range names {
		if counts[name]++; counts[name] == 2 {
			twice = append(twice, name)
		}
	}
	return twice
}
