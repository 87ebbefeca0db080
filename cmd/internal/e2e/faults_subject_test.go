package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/flinkx/flinktest"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/kafkax/kafkatest"
)

// A clock that is ten minutes off carries both the healthy subject and the
// faulty one across the limit, unless it is corrected for.
const (
	clockFault = 10 * time.Minute
	ageLimit   = "8m"
	// freshFor leaves a fault time to end before the healthy subject, which nothing renews, reaches the limit.
	freshFor  = 4 * time.Minute
	faultyAge = 12 * time.Minute
)

// A subject is a Flink job's traces on a cluster that holds nothing else, so
// that a command about the whole cluster has a known answer too.
type subject struct {
	name             string
	primary, standby *kafkatest.Cluster
	in, out          string
	// names holds what the capitals in a command line stand for.
	names map[string]string
}

// A question is a command line, and the true answer for each subject: the checks
// that fail the run, the outcomes of a plan, or what the cluster says of a log.
type question struct{ line, healthy, faulty string }

var questions = []question{
	{"txn --max-age AGE", "", "txn-hanging txn-zombie"},
	{"txn --topic OUT --max-age AGE", "", "txn-hanging txn-zombie"},
	{"txn --prefix unused --topic OUT --max-age AGE --transaction-timeout 15m", "", "txn-hanging txn-zombie"},
	{"txn --prefix PREFIX", "txn-zombie", "txn-zombie"}, // a new job may not take either prefix
	{"txn --prefix PREFIX --upgrade --topic OUT --max-age AGE", "", "txn-hanging txn-zombie"},
	{"txn --ids --max-age AGE --ignore prefix-id-growth", "", "txn-hanging txn-zombie"},
	{"partitions --max-lag LIMIT --max-age AGE", "", "partition-blocked partition-lagging partition-overrun"},
	{"partitions --group GROUP --topic IN --max-lag LIMIT", "", "partition-lagging partition-overrun"},
	{"partitions --group GROUP --max-lag LIMIT --max-age AGE", "", "partition-blocked partition-lagging partition-overrun"},
	{"watermark --topic IN --idle-after LIMIT", "", "watermark-idle"},
	{"checkpoint CHECKPOINT", "", "checkpoint-offset-gone checkpoint-owed"},
	{"explain LOG --fail-on critical", "harmless", "lost"},
	{"mirror --target STANDBY --topic IN --checkpoint CHECKPOINT --max-lag LIMIT", "", "mirror-lag"},
	{"check --config CONFIG", "", "partition-blocked partition-lagging partition-overrun txn-hanging txn-zombie watermark-skew"},
	{"serve --config CONFIG", "", "partition-blocked partition-lagging partition-overrun txn-hanging txn-zombie watermark-skew"},
	{"abort --id APP --max-age AGE --dry-run", "refused", "planned"},
	{"abort --topic OUT --partition 1 --dry-run", "refused", "planned"},
	{"abort --prefix PREFIX --checkpoint CHECKPOINT --max-age AGE --dry-run", "refused", "refused"},
	{"commit --checkpoint CHECKPOINT --dry-run", "", "planned"},
}

func (s *subject) args(line string) []string {
	args := strings.Fields(line)
	for i, word := range args {
		if name, ok := s.names[word]; ok {
			args[i] = name
		}
	}
	return args
}

// stageSubject stages a job that reads one topic and writes another, and a copy
// of its input on the standby. If it is faulty, the job has died: its reader is
// behind, its last checkpoint is owed, and a transaction hangs beside it.
func stageSubject(t *testing.T, primary, standby *kafkatest.Cluster, faulty bool) *subject {
	t.Helper()
	s := &subject{name: "healthy", primary: primary, standby: standby, in: primary.Topic(t, 3), out: primary.Topic(t, 2)}
	prefix, age, behind := kafkatest.Name("job"), ageLimit, time.Duration(0)
	if faulty {
		s.name, age, behind = "faulty", "1s", faultyAge
	}

	done := primary.Writer(t, prefix+"-0-6").Write(s.out, 0, 2).Commit()
	open := primary.Writer(t, prefix+"-0-7").Write(s.out, 0, 2)
	app := primary.Writer(t, kafkatest.Name("app")).Write(s.out, 1, 1)
	promised, restored := done, primary.Writer(t, kafkatest.Name("restored")+"-0-1").Write(primary.Topic(t, 1), 0, 1)
	s.stageInput(t, behind)
	group := standAt(t, primary, s.in, 20, 17, 20)
	primary.Commit(t, group, s.out, 0, 3)
	primary.Commit(t, group, s.out, 1, 0)
	if faulty {
		promised = open
		restored.Abort()
		primary.UnknownWriter(t, kafkatest.Name("nobody"), 987_654_321).Hang(s.out, 1, 1)
		primary.Commit(t, group, s.in, 2, 2)
		primary.Trim(t, s.in, 2, 5)
		awaitSilence()
	} else {
		restored.Commit()
	}

	metadata := flinktest.Job(prefix, checkpoint.Transaction{ID: promised.ID, ProducerID: promised.ProducerID, Epoch: promised.Epoch}, s.in, 10, 10, 2)
	s.names = map[string]string{
		"IN": s.in, "OUT": s.out, "PREFIX": prefix, "GROUP": group, "APP": app.ID, "AGE": age, "LIMIT": ageLimit,
		"CHECKPOINT": writeFile(t, "_metadata", "%s", metadata),
		"CONFIG": writeFile(t, "fkinspect.yaml", "{max-age: %s, max-lag: %s, jobs: {prefix: %s, group: %s, topic: %s, idle-after: %[2]s}}",
			age, ageLimit, prefix, group, s.in),
		"LOG": writeFile(t, "job.log", "ERROR KafkaCommitter [] - Unable to commit transaction (CommitRequestImpl{state=RECEIVED, numRetries=0, "+
			"committable=KafkaCommittable{producerId=%d, epoch=%d, transactionalId='%s', producer=null}}) because its producer is already fenced.\n",
			restored.ProducerID, restored.Epoch, restored.ID),
	}
	return s
}

// stageInput writes 20 records to each partition. Those of partition 1 are so
// far behind, and its last two have yet to reach the standby.
func (s *subject) stageInput(t *testing.T, behind time.Duration) {
	t.Helper()
	copied := "primary." + s.in
	_, err := s.standby.Admin.CreateTopic(t.Context(), 3, 1, nil, copied)
	require.NoError(t, err)
	s.standby.AwaitLeaders(t, copied)
	for partition, behind := range []time.Duration{0, behind, 0} {
		times := ago(20, behind)
		records := func() (all []*kgo.Record) {
			for i, at := range times {
				all = append(all, &kgo.Record{Timestamp: at, Value: fmt.Append(nil, i)})
			}
			return all
		}
		s.primary.Send(t, s.in, int32(partition), records()...)
		s.standby.Send(t, copied, int32(partition), records()[:20-2*(partition%2)]...)
	}
}

// answer words a report as a question's answers are.
func (r result) answer() string {
	var words []string
	for _, f := range r.Findings {
		if f.Fails {
			words = append(words, f.Check)
		}
	}
	for _, a := range r.Actions {
		words = append(words, string(a.Outcome))
	}
	for _, m := range r.Matches {
		for word, text := range map[string]string{"harmless": "is harmless", "lost": "Records were lost"} {
			if strings.Contains(m.Cluster, text) {
				words = append(words, word)
			}
		}
	}
	slices.Sort(words)
	return strings.Join(slices.Compact(words), " ")
}
