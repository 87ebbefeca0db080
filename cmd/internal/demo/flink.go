package demo

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"
)

const (
	flinkJob          = "5f1e6c0a9b7d4e21a3c8f0d2b6e49a17"
	flinkUptime       = 8 * time.Hour
	checkpointEvery   = time.Minute
	checkpointTimeout = 10 * time.Minute
	lastCompleted     = 411
	expiredSinceThen  = 3
)

// stageOverloadedJob starts a JobManager with one job of three operators. The
// second is too slow, so the first waits for it and checkpoints expire.
func (c *Cluster) stageOverloadedJob(ctx context.Context) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	c.jobManager = &http.Server{Handler: http.HandlerFunc(answerAsFlink), ReadHeaderTimeout: time.Minute}
	go func() { _ = c.jobManager.Serve(listener) }() // until Close
	c.Flink = "http://" + listener.Addr().String()
	c.Tries = append(c.Tries, []string{"job", "--flink", c.Flink})
	return nil
}

func answerAsFlink(w http.ResponseWriter, r *http.Request) {
	reply := flinkReply(strings.TrimPrefix(r.URL.Path, "/jobs/"+flinkJob), time.Now().UnixMilli())
	if reply == "" {
		http.NotFound(w, r)
		return
	}
	_, _ = fmt.Fprint(w, reply) // the reader has gone if this fails
}

func flinkReply(path string, now int64) string {
	uptime := flinkUptime.Milliseconds()
	switch path {
	case "/overview":
		return `{"slots-total":2,"slots-available":0,"flink-version":"2.2.0"}`
	case "/jobmanager/config":
		return `[{"key":"checkpoint.timeout","value":"30 min"}]`
	case "/jobs/overview":
		return fmt.Sprintf(`{"jobs":[{"jid":%q,"name":"invoices","state":"RUNNING","start-time":%d}]}`, flinkJob, now-uptime)
	case "":
		return fmt.Sprintf(`{"state":"RUNNING","now":%d,"timestamps":{"RUNNING":%d},"vertices":[
			{"id":"source","name":"Source: orders","parallelism":2,"tasks":{"RUNNING":2}},
			{"id":"slow","name":"tax lookup","parallelism":2,"tasks":{"RUNNING":2}},
			{"id":"sink","name":"invoices: Writer","parallelism":2,"tasks":{"RUNNING":2}}],
			"plan":{"nodes":[{"id":"slow","inputs":[{"id":"source"}]},{"id":"sink","inputs":[{"id":"slow"}]}]}}`, now, now-uptime)
	case "/exceptions":
		return `{}`
	case "/checkpoints/config":
		return fmt.Sprintf(`{"interval":%d,"timeout":%d}`, checkpointEvery.Milliseconds(), checkpointTimeout.Milliseconds())
	case "/checkpoints":
		return checkpointHistory(now)
	case fmt.Sprintf("/checkpoints/details/%d/subtasks/source", lastCompleted+expiredSinceThen):
		return bothSubtasks(`"status":"completed"`)
	case fmt.Sprintf("/checkpoints/details/%d/subtasks/slow", lastCompleted+expiredSinceThen):
		return bothSubtasks(`"status":"pending_or_failed"`)
	case "/vertices/source", "/vertices/slow", "/vertices/sink":
		return fmt.Sprintf(`{"now":%d,`, now) + bothSubtasks(fmt.Sprintf(`"status":"RUNNING","host":"taskmanager-1","status-duration":{"RUNNING":%d},
			"metrics":{"read-records-complete":true,"accumulated-busy-time":%[1]d}`, uptime))[1:]
	case "/vertices/source/backpressure":
		return bothSubtasks(`"busyRatio":0.02,"ratio":0.97`)
	case "/vertices/slow/backpressure":
		return bothSubtasks(`"busyRatio":1`)
	case "/vertices/sink/backpressure":
		return bothSubtasks(`"busyRatio":0.04`)
	case "/vertices/source/subtasks/metrics":
		return `[{"id":"Source__orders.pendingRecords","sum":1840211}]`
	case "/vertices/slow/subtasks/metrics", "/vertices/sink/subtasks/metrics":
		return `[]`
	}
	return ""
}

func bothSubtasks(fields string) string {
	return fmt.Sprintf(`{"subtasks":[{"subtask":0,"index":0,%s},{"subtask":1,"index":1,%[1]s}]}`, fields)
}

func checkpointHistory(now int64) string {
	entry := func(n int64, fields string) string {
		began := now - (expiredSinceThen+1-n)*checkpointTimeout.Milliseconds()
		return fmt.Sprintf(`{"id":%d,"trigger_timestamp":%d,%s}`, lastCompleted+n, began, fields)
	}
	history := []string{entry(0, `"status":"COMPLETED","end_to_end_duration":420000,"state_size":52000000`)}
	for n := range int64(expiredSinceThen) {
		history = append(history, entry(n+1, `"status":"FAILED","failure_message":"Checkpoint expired before completing."`))
	}
	return fmt.Sprintf(`{"latest":{"completed":%s},"history":[%s]}`, history[0], strings.Join(history, ","))
}
