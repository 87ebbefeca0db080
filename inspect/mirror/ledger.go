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

// rootCause returns the innermost exception of a Java stack trace. It keeps the
// message only of a broker's or client's own error: others may quote a record or a secret.
func rootCause(trace string) string {
	exceptions := regexp.MustCompile(`(?m)^(?:\A|Caused by: )([\w.$]+)(.*)`).FindAllStringSubmatch(trace, -1)
	if len(exceptions) == 0 {
		return ""
	}
	class, message := exceptions[len(exceptions)-1][1], exceptions[len(exceptions)-1][2]
	name := class[strings.LastIndex(class, ".")+1:]
	if strings.HasPrefix(class, "org.apache.kafka.common.") && !regexp.MustCompile("erializ|Authentication|Config").MatchString(name) {
		return name + strings.TrimRight(message, "\r")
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

// ParseSync reads a record of an offset syncs topic. The partition is the source's.
func ParseSync(key, value []byte) (inspect.Partition, Sync, bool) {
	k, v := fields{rest: key}, fields{rest: value}
	p, sync := k.partition(), Sync{Source: v.number(8), Target: v.number(8)}
	return p, sync, !k.short && !v.short && len(v.rest) == 0 && sync.Source >= 0 && sync.Target >= 0
}

// ParseHeartbeat reads the key of a heartbeat. target is the alias of the cluster that it was written to.
func ParseHeartbeat(key []byte) (source, target string, ok bool) {
	k := fields{rest: key}
	source, target = k.text(), k.text()
	return source, target, !k.short && len(k.rest) == 0
}

// fields reads Kafka's big-endian encoding.
type fields struct {
	rest  []byte
	short bool
}

func (f *fields) take(n int64) []byte {
	if n > int64(len(f.rest)) {
		f.short = true
		return nil
	}
	taken := f.rest[:n]
	f.rest = f.rest[n:]
	return taken
}

func (f *fields) number(size int64) (n int64) {
	for _, b := range f.take(size) {
		n = n<<8 | int64(b)
	}
	return n
}

func (f *fields) text() string { return string(f.take(f.number(2))) }

func (f *fields) partition() inspect.Partition {
	return inspect.Partition{Topic: f.text(), Number: int32(f.number(4))}
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
