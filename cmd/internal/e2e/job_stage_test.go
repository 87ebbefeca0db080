package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/kafkax/kafkatest"
)

// A stage is where a test runs Flink jobs.
type stage struct {
	*testing.T
	kafka *kafkatest.Cluster
	flink *kafkatest.Flink
}

// newStage uses the shared Flink cluster, unless it is given configuration.
func newStage(t *testing.T, version kafkatest.FlinkVersion, config map[string]string) *stage {
	t.Helper()
	s := &stage{T: t, kafka: kafkatest.Shared(t, kafkatest.Kafka4)}
	if config == nil {
		s.flink = kafkatest.SharedFlink(t, version)
	} else {
		s.flink = kafkatest.StartFlink(t, version, config)
	}
	return s
}

// start runs a job with a topic and a prefix of its own, unless it has them.
func (s *stage) start(job kafkatest.Job) *kafkatest.RunningJob {
	s.Helper()
	if job.Topic == "" {
		job.Topic, job.Prefix = s.kafka.Topic(s, 1), kafkatest.Name("orders")
	}
	return s.flink.Run(s, s.kafka, job)
}

// window runs testdata/flink/WindowJob.java on a topic. Its group is named like its prefix.
func (s *stage) window(input string, job kafkatest.Job) *kafkatest.RunningJob {
	s.Helper()
	if job.Params == nil {
		job.Params = map[string]any{}
	}
	job.Class, job.Params["Input"] = "WindowJob", input
	return s.start(job)
}

// fed returns a new topic of two partitions, which is being fed.
func (s *stage) fed(batch int, shape func(int, *kgo.Record)) string {
	s.Helper()
	topic := s.kafka.Topic(s, 2)
	s.feed(topic, batch, shape)
	return topic
}

// feed writes a batch of records five times a second, until the test is over.
func (s *stage) feed(topic string, batch int, shape func(n int, r *kgo.Record)) {
	var feeder sync.WaitGroup
	s.Cleanup(feeder.Wait)
	feeder.Go(func() {
		for n, tick := 0, time.Tick(200*time.Millisecond); s.Context().Err() == nil; <-tick {
			for range batch {
				record := &kgo.Record{Topic: topic}
				shape(n, record)
				// A context that ends would fail the records of other tests too.
				s.kafka.Client.Produce(context.WithoutCancel(s.Context()), record, nil)
				n++
			}
		}
	})
}

// evenly spreads records over this many partitions, and over many keys.
func evenly(partitions int) func(int, *kgo.Record) {
	return func(n int, r *kgo.Record) {
		r.Partition, r.Value = int32(n%partitions), fmt.Appendf(nil, "customer %d", n%101)
	}
}

// bulky records fill Flink's network buffers in seconds.
func bulky(n int, r *kgo.Record) {
	evenly(2)(n, r)
	r.Value = append(r.Value, strings.Repeat(".", 2000)...)
}

// checkpoint has a job with a long interval take a checkpoint now, and waits for it.
func (s *stage) checkpoint(job *kafkatest.RunningJob) {
	s.Helper()
	before := job.Status().Completed
	kafkatest.Await(s, "a checkpoint", func() error {
		if job.Status().Completed > before {
			return nil
		}
		req, err := http.NewRequestWithContext(s.Context(), http.MethodPost, s.flink.URL+"/jobs/"+job.ID+"/checkpoints", strings.NewReader("{}"))
		require.NoError(s, err)
		resp, err := http.DefaultClient.Do(req)
		require.NoError(s, err)
		defer resp.Body.Close()
		return fmt.Errorf("asked for one: %s", resp.Status)
	})
}
