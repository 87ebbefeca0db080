package kafkatest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

// A Source describes testdata/flink/SourceJob.java, which reads committed
// records from the earliest offset into an operator named window.
type Source struct {
	Topics []string
	Group  string
	// Discovery is the interval of partition discovery. Zero leaves the connector's default.
	Discovery time.Duration
	// Bound is the bound on out-of-orderness. Idleness is off if zero.
	Bound, Idleness time.Duration
}

// Job returns the job that reads the source.
func (s Source) Job() Job {
	return Job{Class: "SourceJob", Interval: 500 * time.Millisecond, Params: map[string]any{"Source": s}}
}

// Metrics returns, by id, the job's whole-number metrics whose ids end in the suffix.
// An id is "<subtask>.<operator>.<name>". Flink serves them a moment late.
func (j *RunningJob) Metrics(suffix string) map[string]int64 {
	j.tb.Helper()
	var job struct{ Vertices []struct{ ID string } }
	j.rest("", &job)
	values := map[string]int64{}
	for _, vertex := range job.Vertices {
		path := "/vertices/" + vertex.ID + "/metrics"
		var listed []struct{ ID string }
		j.rest(path, &listed)
		for _, metric := range listed {
			if !strings.HasSuffix(metric.ID, suffix) {
				continue
			}
			var read []struct{ Value string }
			j.rest(path+"?get="+url.QueryEscape(metric.ID), &read)
			for _, r := range read {
				value, err := strconv.ParseInt(r.Value, 10, 64)
				require.NoError(j.tb, err)
				values[metric.ID] = value
			}
		}
	}
	return values
}

// AwaitMetric waits until the one metric whose id ends in the suffix has this value.
func (j *RunningJob) AwaitMetric(suffix string, want int64) {
	j.tb.Helper()
	Await(j.tb, fmt.Sprint(suffix, " to be ", want), func() error {
		values := j.Metrics(suffix)
		for _, value := range values {
			if value == want && len(values) == 1 {
				return nil
			}
		}
		return fmt.Errorf("it is %v; %s", values, j.Status().Failure)
	})
}

func (j *RunningJob) rest(path string, reply any) {
	j.tb.Helper()
	req, err := http.NewRequestWithContext(j.tb.Context(), http.MethodGet, j.Flink.URL+"/jobs/"+j.ID+path, nil)
	require.NoError(j.tb, err)
	resp, err := http.DefaultClient.Do(req)
	require.NoError(j.tb, err)
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusOK { // a job that is still starting has no metrics
		require.NoError(j.tb, json.NewDecoder(resp.Body).Decode(reply))
	}
}
