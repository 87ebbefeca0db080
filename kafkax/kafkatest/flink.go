package kafkatest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// A FlinkVersion is a release of Flink, with the Kafka connector that goes with it.
type FlinkVersion string

// The releases that verdicts are tested on.
const (
	Flink1 FlinkVersion = "1.20.3"
	Flink2 FlinkVersion = "2.2.0"
)

var connectors = map[FlinkVersion]string{Flink1: "3.4.0-1.20", Flink2: "5.0.0-2.2"}

// A Flink is a Flink cluster in one JVM, so that killing it is a crash. It runs many jobs at once.
type Flink struct {
	*Process
	Version FlinkVersion
	URL     string // of its REST API

	control, dir string
}

// SharedFlink returns the cluster of this version that tests share. No test may kill it.
func SharedFlink(tb testing.TB, version FlinkVersion) *Flink {
	tb.Helper()
	return Share(tb, "flink "+string(version), func() (*Flink, error) { return launchFlink(version, nil) })
}

// OtherFlink returns a second shared cluster, for a job that collides with one
// on [SharedFlink]: connector 5.0 refuses a prefix that is in use in its JVM.
func OtherFlink(tb testing.TB, version FlinkVersion) *Flink {
	tb.Helper()
	return Share(tb, "other flink "+string(version), func() (*Flink, error) { return launchFlink(version, nil) })
}

// StartFlink starts a cluster that only this test uses, and may kill. Its
// checkpoints last until the test is over.
func StartFlink(tb testing.TB, version FlinkVersion, config map[string]string) *Flink {
	tb.Helper()
	skipIfShort(tb)
	f, err := launchFlink(version, config)
	require.NoError(tb, err)
	tb.Cleanup(f.Close)
	return f
}

// EachFlink runs the test for every version, in parallel.
func EachFlink(t *testing.T, test func(*testing.T, FlinkVersion)) {
	t.Helper()
	t.Parallel()
	for _, version := range []FlinkVersion{Flink1, Flink2} {
		t.Run("flink-"+string(version), func(t *testing.T) {
			t.Parallel()
			test(t, version)
		})
	}
}

// launchFlink starts a cluster, which the caller must close.
func launchFlink(version FlinkVersion, config map[string]string) (*Flink, error) {
	classpath, err := FlinkClasspath(version)
	if err != nil {
		return nil, err
	}
	settings := map[string]string{
		"taskmanager.numberOfTaskSlots":   "256",
		"rest.address":                    "127.0.0.1",
		"rest.bind-address":               "127.0.0.1",
		"rest.bind-port":                  "0",
		"jobmanager.bind-host":            "127.0.0.1",
		"taskmanager.bind-host":           "127.0.0.1",
		"web.refresh-interval":            "100",
		"web.checkpoints.history":         "1000",
		"metrics.fetcher.update-interval": "100",
		// A busy machine must not pass for a dead one.
		"heartbeat.timeout":         "10 min",
		"pekko.ask.timeout":         "10 min",
		"task.cancellation.timeout": "0",
	}
	maps.Copy(settings, config)
	encoded, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}

	f := &Flink{Version: version, control: FreeAddr()}
	if f.dir, err = os.MkdirTemp("", "flinktest-"); err != nil {
		return nil, err
	}
	_, port, _ := net.SplitHostPort(f.control)
	cmd := Java(context.Background(), classpath,
		"--add-opens=java.base/java.util=ALL-UNNAMED", "--add-opens=java.base/java.lang=ALL-UNNAMED",
		"-Djava.io.tmpdir="+f.dir, "-Dlog4j.configurationFile="+Testdata("flink", "log4j2.properties"),
		"Host", port, string(encoded))
	if f.Process, err = Spawn(cmd, filepath.Join(f.dir, "flink.log")); err != nil {
		return nil, err
	}
	if err := f.Await(func() error { return f.call("rest", nil, &f.URL) }); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Close kills the cluster, and deletes its logs and checkpoints.
func (f *Flink) Close() {
	f.Kill()
	_ = os.RemoveAll(f.dir) // it is in the temporary directory
}

// call sends a command to testdata/flink/Host.java.
func (f *Flink) call(command string, request, reply any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+f.control+"/"+command, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Close = true // the server may drop an idle connection just as it is reused
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		trace, _ := io.ReadAll(resp.Body)
		return fmt.Errorf("%s: %s", command, trace)
	}
	return json.NewDecoder(resp.Body).Decode(reply)
}
