package txn

import (
	"slices"
	"time"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/job"
)

// A Query says which transactions to judge, and how patiently. With no
// topics, prefixes or ids it covers the whole cluster.
type Query struct {
	// Topics covers the transactions on these topics.
	Topics []string
	// Prefixes covers the transactions under these prefixes, and lists all their ids.
	Prefixes []string
	// IDs covers these ids, and reads them in any state.
	IDs []string
	// AbortTimes asks when the aborted transactions ended, which tells a timeout from other aborts.
	AbortTimes bool
	// Everything covers the whole cluster, beside the prefixes.
	Everything bool
	// Earlier is what the last of a series of runs saw. It may be nil.
	Earlier Memory
	// AllPrefixes lists the ids of every prefix.
	AllPrefixes bool
	// Deploy, if set, asks whether a job with these prefixes and topics may be deployed.
	Deploy *Deploy
	// MaxAge is the age at which a transaction is trouble. Zero means three
	// checkpoint intervals, and at least five minutes.
	MaxAge time.Duration
	// Observe is the longest wait for later samples.
	Observe time.Duration
	// Strict is for a scan that a write will rest on. Evidence that is otherwise
	// optional is required, and the readers of healthy transactions are found too.
	Strict bool
	// NoReaders leaves consumer groups unread, which on a large cluster takes a while.
	NoReaders bool
	// Flink says which job is behind a prefix. It is nil if Flink was not asked.
	Flink *job.Owners
}

// Deploy describes a job that is about to be deployed. Zero values are unknown.
type Deploy struct {
	// Upgrade says that the job replaces the one that has been using its prefixes.
	Upgrade bool
	Naming  Naming
	// Timeout is its transaction.timeout.ms, and Interval its checkpoint interval.
	Timeout, Interval time.Duration
}

// Naming is a KafkaSink's strategy for naming its transactions.
type Naming string

// The naming strategies. POOLING exists from connector 4.0.
const (
	Incrementing Naming = "incrementing"
	Pooling      Naming = "pooling"
)

// WholeCluster reports whether the query covers every transaction.
func (q Query) WholeCluster() bool {
	return q.Everything || len(q.Topics)+len(q.Prefixes)+len(q.IDs) == 0
}

// Covers reports whether a transaction is one that the query asks about.
func (q Query) Covers(e Entry) bool {
	return q.WholeCluster() || q.Names(e.ID) || q.onTopics(e)
}

// Names reports whether the query names an id, or its prefix.
func (q Query) Names(id string) bool {
	name, ok := ParseName(id)
	return ok && slices.Contains(q.Prefixes, name.Prefix) || slices.Contains(q.IDs, id)
}

func (q Query) onTopics(e Entry) bool {
	return slices.ContainsFunc(e.Partitions, func(p inspect.Partition) bool { return slices.Contains(q.Topics, p.Topic) })
}

// gates reports whether a job is about to be deployed under this prefix.
func (q Query) gates(prefix string) bool {
	return q.Deploy != nil && slices.Contains(q.Prefixes, prefix)
}

// upgrades reports whether the job under this prefix is about to be replaced.
func (q Query) upgrades(prefix string) bool { return q.gates(prefix) && q.Deploy.Upgrade }
