// Package kafkatest runs real Kafka brokers for tests, and stages faults on them.
//
// Brokers are local JVMs whose jars come from Maven. Tests share one cluster of
// each version, and keep apart by using names of their own. With -short, a test
// that needs a broker is skipped.
package kafkatest

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A Version is a release of Kafka.
type Version string

// The releases that verdicts are tested on. A variable puts another in the place of either.
var (
	Kafka3 = Version(cmp.Or(os.Getenv("FKINSPECT_TEST_KAFKA3"), "3.9.1"))
	Kafka4 = Version(cmp.Or(os.Getenv("FKINSPECT_TEST_KAFKA4"), "4.4.0"))
)

// With these variables set, tests use the clusters at those addresses, such as
// the ones in docker-compose.yml. Tests that need a cluster of their own are skipped.
const (
	PrimaryEnv = "FKINSPECT_TEST_PRIMARY"
	StandbyEnv = "FKINSPECT_TEST_STANDBY"
)

// patience is how long a test waits for a condition. It is generous because
// many JVMs share a few cores, and it is used up only by a test that fails.
const patience = 2 * time.Minute

var shared struct {
	values sync.Map // key to func() (any, error)

	mu       sync.Mutex
	cleanups []func()
}

// Main runs the tests, and then stops what they shared. Call it from TestMain.
func Main(m *testing.M) {
	m.Run()
	for _, v := range slices.Backward(shared.cleanups) {
		v()
	}
}

// Share returns the value for a key, and calls start for the first test that
// asks. The value is closed when all the tests are over.
func Share[T interface{ Close() }](tb testing.TB, key string, start func() (T, error)) T {
	tb.Helper()
	skipIfShort(tb)
	once, _ := shared.values.LoadOrStore(key, sync.OnceValues(func() (T, error) {
		value, err := start()
		if err == nil {
			shared.mu.Lock()
			defer shared.mu.Unlock()
			shared.cleanups = append(shared.cleanups, value.Close)
		}
		return value, err
	}))
	value, err := once.(func() (T, error))()
	require.NoError(tb, err, "starting %s", key)
	return value
}

// Shared returns the one-broker cluster of this version that tests share. Other
// tests leave faults on it, so a test looks only at its own topics and ids.
func Shared(tb testing.TB, version Version) *Cluster {
	tb.Helper()
	if addr := os.Getenv(PrimaryEnv); addr != "" {
		return Share(tb, addr, func() (*Cluster, error) { return Attach(addr) })
	}
	return Share(tb, "kafka "+string(version), func() (*Cluster, error) { return Launch(version, Options{}) })
}

// Start starts a cluster that only this test uses.
func Start(tb testing.TB, version Version, options Options) *Cluster {
	tb.Helper()
	SkipIfAttached(tb)
	c, err := Launch(version, options)
	require.NoError(tb, err)
	tb.Cleanup(c.Close)
	return c
}

// SkipIfAttached skips a test that cannot run on a cluster from the environment.
func SkipIfAttached(tb testing.TB) {
	tb.Helper()
	skipIfShort(tb)
	if os.Getenv(PrimaryEnv) != "" {
		tb.Skip("needs brokers of its own, and " + PrimaryEnv + " is set")
	}
}

func skipIfShort(tb testing.TB) {
	tb.Helper()
	if testing.Short() {
		tb.Skip("needs real Kafka")
	}
}

// EachVersion runs the test for every version, in parallel.
func EachVersion(t *testing.T, test func(*testing.T, Version)) {
	t.Helper()
	t.Parallel()
	versions := []Version{Kafka3, Kafka4}
	if os.Getenv(PrimaryEnv) != "" {
		versions = []Version{"external"}
	}
	for _, version := range versions {
		t.Run(string(version), func(t *testing.T) {
			t.Parallel()
			test(t, version)
		})
	}
}

// EachShared runs the test on the shared cluster of every version, in parallel.
func EachShared(t *testing.T, test func(*testing.T, *Cluster)) {
	t.Helper()
	EachVersion(t, func(t *testing.T, version Version) { test(t, Shared(t, version)) })
}

var (
	runName   = strings.ToLower(time.Now().Format("Jan02t150405"))
	nameCount atomic.Int64
)

// Name returns a name for a topic, group or prefix that no other test has, in
// this run or an earlier one. No name that it returns begins another.
func Name(stem string) string { return fmt.Sprintf("%s.%s.%dx", stem, runName, nameCount.Add(1)) }

// Await calls try until it returns nil, and fails the test if that takes too long.
func Await(tb testing.TB, what string, try func() error) {
	tb.Helper()
	require.NoError(tb, poll(try), "waiting for %s", what)
}

func poll(try func() error) error {
	deadline := time.Now().Add(patience)
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		if err := try(); err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}
