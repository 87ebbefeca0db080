package mirror

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/fkinspect/inspect"
)

// A Ledger is what MirrorMaker has written about itself. It is empty for other replicators.
//
// Its Add methods take the records of a topic in order, and ignore any of another shape.
type Ledger struct {
	// Flushed holds, by source alias, the last offset recorded as copied.
	Flushed map[string]map[inspect.Partition]int64
	// Connectors holds the source alias of each connector that copies records.
	Connectors map[string]string
	Tasks      []Task
	// Heartbeats holds, by source alias, the latest that came through the mirror.
	Heartbeats map[string]time.Time
	// Translations holds MirrorMaker's checkpoints by target partition, oldest first.
	Translations map[inspect.Partition][]Translation
}

// A Sync says that the record at one source offset was written at a target offset.
type Sync struct{ Source, Target int64 }

// A Translation is MirrorMaker's answer to where a group should start on the standby.
type Translation struct {
	Group string
	Sync
	At time.Time
}

// A Task is a connector, or one of its tasks, that is not running.
type Task struct {
	Connector string
	Number    string // "" for the connector itself
	Alias     string // of the source, or "" if that is not known
	State     string
	Cause     string
	Since     time.Time
}

// AddOffset takes the latest record of a key in Connect's offsets topic.
func (l *Ledger) AddOffset(key, value []byte) {
	var connector string
	var source struct {
		Cluster, Topic string
		Partition      int32
	}
	var stored struct{ Offset *int64 }
	// The connectors for heartbeats and checkpoints store a dummy offset, with no cluster.
	if json.Unmarshal(key, &[]any{&connector, &source}) != nil || source.Cluster == "" || source.Topic == "" {
		return
	}
	put(&l.Connectors, connector, source.Cluster)
	if json.Unmarshal(value, &stored) != nil || stored.Offset == nil {
		return // the offset was reset
	}
	flushed := l.Flushed[source.Cluster]
	put(&flushed, inspect.Partition{Topic: source.Topic, Number: source.Partition}, *stored.Offset)
	put(&l.Flushed, source.Cluster, flushed)
}

// AddStatus takes the latest record of a key in Connect's status topic, once the
// offsets are in. alias is the one that the topic's name gives, if any.
func (l *Ledger) AddStatus(key, value []byte, at time.Time, alias string) {
	var status struct{ State, Trace string }
	if json.Unmarshal(value, &status) != nil || !slices.Contains([]string{"FAILED", "PAUSED", "STOPPED"}, status.State) {
		return
	}
	task := Task{Alias: alias, State: status.State, Cause: rootCause(status.Trace), Since: at}
	if name, ok := strings.CutPrefix(string(key), "status-task-"); ok && strings.Contains(name, "-") {
		dash := strings.LastIndex(name, "-")
		task.Connector, task.Number = name[:dash], name[dash+1:]
	} else if task.Connector, ok = strings.CutPrefix(string(key), "status-connector-"); !ok {
		return
	}

	// A connector that failed before its first flush is known only by its name.
	known, copies := l.Connectors[task.Connector]
	if !copies && !strings.Contains(task.Connector, "MirrorSourceConnector") {
		return
	}
	if source, _, isFlow := strings.Cut(task.Connector, "->"); task.Alias == "" && isFlow {
		task.Alias = source
	} else if task.Alias == "" {
		task.Alias = known
	}
	l.Tasks = append(l.Tasks, task)
}

// rootCause words the innermost exception of a stack trace. It keeps the
// message only of a broker's or client's own error: others may quote a record or a secret.
func rootCause(trace string) string {
	root, _ := inspect.RootCause(trace)
	name := root.Class[strings.LastIndex(root.Class, ".")+1:]
	if root.Message != "" && strings.HasPrefix(root.Class, "org.apache.kafka.common.") && !regexp.MustCompile("erializ|Authentication|Config").MatchString(name) {
		return name + ": " + root.Message
	}
	return name
}

// AddTranslation takes a record of MirrorMaker's checkpoints topic.
func (l *Ledger) AddTranslation(key, value []byte, at time.Time) {
	k, v := fields{rest: key}, fields{rest: value}
	t := Translation{Group: k.text(), At: at}
	p := k.partition()
	version := v.number(2)
	t.Source, t.Target = v.number(8), v.number(8)
	if !k.short && !v.short && version == 0 && t.Source >= 0 && t.Target >= 0 {
		put(&l.Translations, p, append(l.Translations[p], t))
	}
}

// Copied lists, by source alias, the topics that have recorded offsets.
func (l *Ledger) Copied() map[string]map[string]bool {
	copied := map[string]map[string]bool{}
	for alias, offsets := range l.Flushed {
		copied[alias] = map[string]bool{}
		for p := range offsets {
			copied[alias][p.Topic] = true
		}
	}
	return copied
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
