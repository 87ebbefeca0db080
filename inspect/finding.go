// Package inspect holds the vocabulary that every part of fkinspect shares:
// checks judge a snapshot and yield findings, what could not be read is a gap,
// and both together make a report.
package inspect

// Severity is the harm that a finding does if it is true.
type Severity string

// The severities, from least to most harmful.
const (
	Info     Severity = "info"
	Warning  Severity = "warning"
	Critical Severity = "critical"
)

var severityRank = map[Severity]int{Info: 1, Warning: 2, Critical: 3}

// AtLeast reports whether s is as harmful as other.
func (s Severity) AtLeast(other Severity) bool { return severityRank[s] >= severityRank[other] }

// Confidence says whether a finding was observed or only inferred.
type Confidence string

// A suspected finding says in [Finding.Settle] what would confirm it.
const (
	Confirmed Confidence = "confirmed"
	Suspected Confidence = "suspected"
)

// A Finding is one thing that is wrong, or worth knowing.
type Finding struct {
	Check      string     `json:"check"`
	Severity   Severity   `json:"severity"`
	Confidence Confidence `json:"confidence"`
	Subject    Subject    `json:"subject"`
	Summary    string     `json:"summary"`
	Evidence   []Evidence `json:"evidence"`
	// Settle says what would confirm or clear a suspected finding.
	Settle string `json:"settle,omitempty"`
	// Problem is shared by the findings of one check that have one cause, such
	// as the forty transactions of a dead job. Formats for people fold them.
	Problem string `json:"problem,omitempty"`

	Blocked       []BlockedPartition `json:"blocked_partitions,omitempty"`
	BlockedGroups []string           `json:"blocked_groups,omitzero"`

	// Article names the knowledge base article that Cause and Remedy come from.
	Article string `json:"article"`
	Cause   string `json:"cause"`
	Remedy  string `json:"remedy"`
	// Names holds the values, beyond the subject, that the article may quote.
	Names map[string]string `json:"-"`

	// Next holds the arguments of the fkinspect command to run next, without
	// connection flags. NextCommand is the whole line, quoted for a shell.
	Next        []string `json:"-"`
	NextCommand string   `json:"next_command,omitempty"`

	// Fails says that the finding fails the run. An ignored one is only listed.
	Fails        bool   `json:"fails,omitempty"`
	Ignored      bool   `json:"ignored,omitempty"`
	IgnoreReason string `json:"ignore_reason,omitempty"`
}

// Subject says whose finding it is. Numbers are pointers because 0 is a value.
type Subject struct {
	TransactionalID string `json:"transactional_id,omitempty"`
	Prefix          string `json:"prefix,omitempty"`
	Subtask         *int32 `json:"subtask,omitempty"`
	ProducerID      *int64 `json:"producer_id,omitempty"`
	Group           string `json:"group,omitempty"`
	Topic           string `json:"topic,omitempty"`
	Partition       *int32 `json:"partition,omitempty"`
	// Job is the name of a Flink job, and Operator that of a box in its graph.
	JobID    string `json:"job_id,omitempty"`
	Job      string `json:"job,omitempty"`
	Operator string `json:"operator,omitempty"`
	// Key is a configuration key.
	Key string `json:"key,omitempty"`
	// Standby says that these are names and ids on a mirror's standby, which has its own.
	Standby bool `json:"standby,omitempty"`
}

// Evidence is one observed fact behind a finding.
type Evidence struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Note adds a piece of evidence.
func (f *Finding) Note(name, value string) {
	f.Evidence = append(f.Evidence, Evidence{Name: name, Value: value})
}

// Suspect marks the finding as only suspected, and says what would settle it.
func (f *Finding) Suspect(settle string) { f.Confidence, f.Settle = Suspected, settle }

// A BlockedPartition is one that read_committed consumers cannot read to its end.
type BlockedPartition struct {
	Partition
	// Withheld counts the offsets from the last stable offset to the end of
	// the log. It is nil if they could not be read.
	Withheld *int64 `json:"withheld"`
}
