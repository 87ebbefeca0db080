package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/fkinspect/cmd/internal/cli"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/kafkax/kafkatest"
)

// hung is how long past its --timeout a run counts as hanging. It allows for a busy machine.
const hung = time.Minute

// A trial is one question about one subject.
type trial struct {
	*subject
	line, want string
	// truth is a run without a fault, which has given the wanted answer, and requests is how many it sent.
	truth    result
	requests int
}

func (tr *trial) String() string { return tr.name + ": " + tr.line }

// A route is how a run reaches its clusters.
type route struct {
	primary, standby string
	timeout          time.Duration // 0 is ample
	flags            []string
}

func (tr *trial) direct() route { return route{primary: tr.primary.Addr, standby: tr.standby.Addr} }

// through returns a route with a proxy in front of each cluster. link is called for each.
func (tr *trial) through(t *testing.T, link func() kafkatest.Link) route {
	t.Helper()
	via := route{primary: tr.primary.Proxy(t, link()).Addr}
	if strings.Contains(tr.line, "STANDBY") {
		via.standby = tr.standby.Proxy(t, link()).Addr
	}
	return via
}

// struck returns a route on which a fault begins at the run's nth request, on
// the cluster that the request is for. It gets that one as 0, and those after it.
func (tr *trial) struck(t *testing.T, n int, fault func(e *kafkatest.Exchange, since int)) route {
	t.Helper()
	var all atomic.Int64
	return tr.through(t, func() kafkatest.Link {
		var began atomic.Bool
		var since atomic.Int64
		return kafkatest.Link{Meddle: func(e *kafkatest.Exchange) {
			if int(all.Add(1))-1 == n {
				began.Store(true)
				fault(e, 0)
			} else if began.Load() {
				fault(e, int(since.Add(1)))
			}
		}}
	})
}

func (tr *trial) commandLine(via route) []string {
	line := strings.Replace(tr.line, "STANDBY", via.standby, 1)
	return slices.Concat(tr.args(line), via.flags,
		[]string{"-b", via.primary, "--observe", "50ms", "--timeout", cmp.Or(via.timeout, 3*time.Minute).String()})
}

// ask runs the command, or one round of serve.
func (tr *trial) ask(t *testing.T, via route) result {
	t.Helper()
	args, do := tr.commandLine(via), serveOnce
	if args[0] != "serve" {
		args, do = append(args, "-o", "json"), run
	}
	results := make(chan result, 1)
	go func() { results <- do(t, args...) }()
	select {
	case r := <-results:
		if err := json.Unmarshal([]byte(r.stdout), &r.Document); err != nil && r.exit != 2 {
			t.Errorf("%s: %v\n%s", tr, err, r)
		}
		return r
	case <-time.After(cmp.Or(via.timeout, 3*time.Minute) + hung):
		return result{exit: -1, stderr: "it hangs"}
	}
}

// serveOnce returns the report of serve's first round, and the exit code that check would give it.
func serveOnce(t *testing.T, args ...string) result {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	addr, exit := kafkatest.FreeAddr(), make(chan int, 1)
	var stderr strings.Builder
	go func() {
		exit <- cli.Run(ctx, append(args, "--listen", addr, "--interval", "1h"), cli.Streams{Err: &stderr})
	}()
	for {
		select {
		case code := <-exit:
			return result{exit: code, stderr: stderr.String()}
		case <-time.After(50 * time.Millisecond):
		}
		if _, err := fetch(ctx, addr, "/healthz"); err != nil {
			continue
		}
		var report inspect.Report
		if body, err := fetch(ctx, addr, "/report.json"); err == nil && json.Unmarshal([]byte(body), &report) == nil {
			return result{stdout: body, exit: map[inspect.Status]int{inspect.Findings: 1, inspect.Incomplete: 3}[report.Status]}
		}
	}
}

// random returns the generator of one fault on this trial. FKINSPECT_TEST_SEED changes it.
func (tr *trial) random(fault string) *rand.Rand {
	seed := fnv.New64a()
	_, _ = fmt.Fprint(seed, os.Getenv("FKINSPECT_TEST_SEED"), fault, tr)
	return rand.New(rand.NewPCG(seed.Sum64(), 0))
}

// points chooses so many of the requests for a fault to strike at. The full run takes all.
func (tr *trial) points(fault string, count int) []int {
	all := tr.random(fault).Perm(tr.requests)
	if full() {
		return all
	}
	return all[:min(count, len(all))]
}

// inParallel runs the steps that each trial adds, so many at once. A limit of -1 is none.
func inParallel(trials []*trial, limit int, plan func(tr *trial, add func(step func()))) {
	var group errgroup.Group
	group.SetLimit(limit)
	for _, tr := range trials {
		plan(tr, func(step func()) { group.Go(func() error { step(); return nil }) })
	}
	_ = group.Wait() // no step returns an error
}
