// Package chain links the findings of several subjects into stories: this
// problem causes that one. A link needs a known mechanism and something that
// both findings name. Being found in one run is not enough.
package chain

import (
	"cmp"
	"slices"

	"example.com/fkinspect/inspect"
)

// A Chain is a root cause and all that follows from it.
type Chain struct {
	// Links begins with the root. Each later link comes after its cause.
	Links []Link `json:"links"`
}

// A Link is one problem of a chain.
type Link struct {
	Check string `json:"check"`
	// Findings holds indexes into the report's findings.
	Findings []int `json:"findings"`
	// Cause is the index of the link that this one follows from, and Because says how. The root has neither.
	Cause   *int   `json:"cause"`
	Because string `json:"because,omitempty"`
}

// A Job ties a Flink job to what it uses on Kafka, which neither side reveals.
type Job struct {
	ID                       string
	Prefixes, Groups, Topics []string
}

// A problem is the findings that share a cause, and its place in a chain.
type problem struct {
	findings []inspect.Finding
	cause    *problem
	because  string
	effects  []*problem
}

// Find returns the chains, the most urgent first, and the findings in the order
// that they index. Those of one chain are together, root cause first.
func Find(findings []inspect.Finding, jobs []Job) ([]inspect.Finding, []Chain) {
	var problems []*problem
	for _, indexes := range inspect.Problems(findings) {
		p := &problem{}
		for _, i := range indexes {
			p.findings = append(p.findings, findings[i])
		}
		problems = append(problems, p)
	}
	for _, r := range rules(jobs) {
		r.apply(problems)
	}
	for _, p := range problems {
		if p.cause != nil {
			p.cause.effects = append(p.cause.effects, p)
		}
	}

	ordered, chains := make([]inspect.Finding, 0, len(findings)), []Chain{}
	for _, root := range roots(problems) {
		var chain Chain
		if ordered = chain.add(root, nil, ordered); len(chain.Links) > 1 {
			chains = append(chains, chain)
		}
	}
	return ordered, chains
}

// roots lists the problems without a cause: first by the worst that follows from each, then by how much does.
func roots(problems []*problem) (all []*problem) {
	worst, size := map[*problem]int{}, map[*problem]int{}
	for _, p := range problems {
		root := p.root()
		if size[root]++; root == p {
			all = append(all, p)
		}
		worst[root] = max(worst[root], p.findings[0].Urgency())
	}
	slices.SortStableFunc(all, func(a, b *problem) int { return cmp.Or(cmp.Compare(worst[b], worst[a]), cmp.Compare(size[b], size[a])) })
	return all
}

// add appends a problem and then its effects to the chain, and their findings to ordered.
func (c *Chain) add(p *problem, cause *int, ordered []inspect.Finding) []inspect.Finding {
	link := Link{Check: p.findings[0].Check, Cause: cause, Because: p.because}
	for _, f := range p.findings {
		link.Findings, ordered = append(link.Findings, len(ordered)), append(ordered, f)
	}
	index := len(c.Links)
	c.Links = append(c.Links, link)
	for _, effect := range p.effects {
		ordered = c.add(effect, &index, ordered)
	}
	return ordered
}

func (p *problem) root() *problem {
	for p.cause != nil {
		p = p.cause
	}
	return p
}

// apply gives a cause to each problem that has none yet, if the rule knows one.
func (r rule) apply(problems []*problem) {
	causes := map[key]*problem{}
	for _, check := range r.causes {
		for _, p := range problems {
			for _, k := range p.keys([]string{check}, r.from) {
				causes[k] = cmp.Or(causes[k], p)
			}
		}
	}
	for _, p := range problems {
		for _, k := range p.keys(r.effects, r.to) {
			if cause := causes[k]; p.cause == nil && cause != nil && cause.root() != p {
				p.cause, p.because = cause, r.because
			}
		}
	}
}

// keys returns what the problem's findings name, if it is of one of the checks.
// A producer or a partition on the standby is not its namesake on the primary.
func (p *problem) keys(checks []string, of namer) (keys []key) {
	if slices.Contains(checks, p.findings[0].Check) && !p.findings[0].Subject.Standby {
		for i := range p.findings {
			keys = append(keys, of(&p.findings[i])...)
		}
	}
	return keys
}
