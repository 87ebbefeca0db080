// Package checkpoint holds what a Flink checkpoint says about Kafka, and checks
// whether a cluster can still honour it.
package checkpoint

import (
	"slices"

	"example.com/fkinspect/inspect"
)

// A Checkpoint is the Kafka state in a checkpoint or savepoint.
type Checkpoint struct {
	ID        int64  `json:"id"`
	Path      string `json:"path"` // of its _metadata, or "-"
	Savepoint bool   `json:"savepoint"`

	// Prefixes holds the transactional id prefix of each KafkaSink, in order.
	Prefixes []string `json:"prefixes"`
	// Pooling holds those of the prefixes whose ids are named by POOLING.
	Pooling []string `json:"pooling_prefixes,omitempty"`
	// Transactions are promised: their records exist nowhere else. The file
	// cannot tell whether they have been committed since.
	Transactions []Transaction `json:"transactions"`
	Offsets      []Offset      `json:"offsets"`

	// Unreadable is state that may hold transactions or offsets beyond those above.
	Unreadable []Unreadable `json:"unreadable,omitempty"`
	// Foreign names the sources and sinks whose state is in none of Kafka's formats.
	Foreign []string `json:"other_connectors,omitempty"`

	// Newer is the path of a later complete checkpoint of the same job.
	Newer string `json:"newer,omitempty"`
	// Latest says that it lies in its job's directory, and that there is no later one there.
	Latest bool `json:"latest"`
}

// A Transaction is one that a sink has pre-committed. Ids are reused, so only
// all three fields together name it.
type Transaction struct {
	ID         string `json:"transactional_id"`
	ProducerID int64  `json:"producer_id"`
	Epoch      int16  `json:"epoch"`
	// Fate is empty unless a cluster was asked.
	Fate Fate `json:"outcome,omitempty"`
}

// An Offset is where a source resumes reading a partition.
type Offset struct {
	inspect.Partition
	// Next is nil if the source has read nothing there, and goes by its start mode.
	Next     *int64 `json:"offset"`
	Operator string `json:"operator"`
}

// Content is a kind of Kafka state.
type Content string

// The kinds of Kafka state.
const (
	Transactions Content = "transactions"
	Offsets      Content = "offsets"
)

// Unreadable says which state could not be read, and why.
type Unreadable struct {
	Operator string            `json:"operator"`
	Content  Content           `json:"content"`
	Reason   inspect.GapReason `json:"reason"`
	Detail   string            `json:"detail"`
}

// Gaps returns a gap for each piece of unreadable state of these kinds.
func (c *Checkpoint) Gaps(contents ...Content) []inspect.Gap {
	var gaps []inspect.Gap
	for _, u := range c.Unreadable {
		if slices.Contains(contents, u.Content) {
			gaps = append(gaps, inspect.Gap{
				Reason: u.Reason,
				Scope:  "operator " + u.Operator,
				Detail: "its " + string(u.Content) + " are unreadable: " + u.Detail,
			})
		}
	}
	return gaps
}
