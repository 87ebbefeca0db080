package kb

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A Transaction is what a log entry says of a Kafka transaction.
type Transaction struct {
	ID string
	// ProducerID and Epoch are -1 unless the entry is about a commit.
	ProducerID, Epoch int64
}

// transactionIn finds the transaction in a message of Flink or of a broker.
func transactionIn(entry []byte) (Transaction, bool) {
	_, committable, _ := bytes.Cut(entry, []byte("KafkaCommittable{"))
	_, producer, _ := bytes.Cut(entry, []byte("{transactionalId="))
	_, committed, _ := bytes.Cut(committable, []byte("transactionalId="))
	id := cmp.Or(idAt(committed), idAt(producer), between(entry, "for transactionalId ", " due to"))
	return Transaction{ID: id, ProducerID: numberAfter(committable, "producerId="), Epoch: numberAfter(committable, "epoch=")}, id != ""
}

// clientIDIn finds the id with which a Kafka client begins its lines. Flink
// reuses producers, and a client keeps its first id there, so only its prefix
// and its subtask are sure.
func clientIDIn(entry []byte) string { return between(entry, ", transactionalId=", "] ") }

// idAt reads an id that may be quoted, and whose quotes JSON may have escaped.
func idAt(text []byte) string {
	text = bytes.TrimPrefix(bytes.TrimPrefix(text[:min(len(text), longestName)], []byte("'")), []byte(`\u0027`))
	if id := string(text[:max(0, bytes.IndexAny(text, "'}\\\n"))]); id != "null" {
		return id
	}
	return ""
}

// prefixIn finds the prefix in the one message that names no transaction.
func prefixIn(entry []byte) string { return between(entry, "multiple Kafka sinks: ", ". ") }

// topicIn finds the topic in "Failed to send data to Kafka orders-3@-1".
func topicIn(entry []byte) string {
	partition := between(entry, "Failed to send data to Kafka ", "@")
	return partition[:max(0, strings.LastIndexByte(partition, '-'))]
}

var causeClass = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`Caused by: (?:[\w.]+\.SerializedThrowable: )?[\w.]+\.([\w$]+)`)
})

// rootExceptionIn returns the class of the last cause. It leaves out the package,
// which shading changes, and the message, which may quote a record.
func rootExceptionIn(entry []byte) string {
	causes := causeClass().FindAllSubmatch(entry, -1)
	if len(causes) == 0 {
		return ""
	}
	return string(causes[len(causes)-1][1])
}

// longestName keeps a line that lacks the expected end from passing for a name.
const longestName = 512

func between(text []byte, before, after string) string {
	_, rest, _ := bytes.Cut(text, []byte(before))
	rest = rest[:lineEnd(rest[:min(len(rest), longestName)], 0)]
	return string(rest[:max(0, bytes.Index(rest, []byte(after)))])
}

func numberAfter(text []byte, label string) int64 {
	if n, err := strconv.ParseInt(between(text, label, ","), 10, 64); err == nil {
		return n
	}
	return -1
}
