package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"example.com/fkinspect/kafkax/kafkatest"
)

// So many runs go on together. More would starve the other tests, unless they mostly wait.
const atOnce, waitingAtOnce = 4, 24

// A matrix is every question about both subjects. Each subject's cluster is the other's standby.
type matrix struct {
	clusters [2]*kafkatest.SecuredCluster
	subjects [2]*subject
	trials   []*trial
	staged   time.Time

	mu    sync.Mutex
	exits map[string]map[int]int // by command, how often each exit code came under the current fault
}

// TestNoFaultMisleads asks every command that reads a cluster about a healthy
// subject and a faulty one, under each fault of docs/failures.md.
func TestNoFaultMisleads(t *testing.T) {
	kafkatest.EachVersion(t, func(t *testing.T, version kafkatest.Version) {
		if version == kafkatest.Kafka3 {
			skipUnlessFull(t)
		}
		m := &matrix{}
		for _, fault := range []struct {
			name string
			test func(*testing.T)
		}{
			{"wrong clock", m.wrongClock},
			{"slow link", m.slowLink},
			{"time runs out", m.timeRunsOut},
			{"cut", m.atEachPoint(6, 0, cutReply)},
			{"stopped", m.atEachPoint(2, 0, func(e *kafkatest.Exchange, _ int) { e.Refuse() })},
			{"frozen", m.atEachPoint(1, 3*time.Second, func(e *kafkatest.Exchange, _ int) { e.Freeze() })},
			{"restarting", m.atEachPoint(2, 0, restart)},
			{"old broker", m.oldBroker},
			{"missing ACL", m.missingACL},
			{"closed pipe", m.closedPipe},
			{"Ctrl-C", m.interrupt},
			{"real restart", m.realRestart},
			{"deleted topic", m.deletedTopic}, // last, as it ruins the subjects
		} {
			if time.Since(m.staged) > freshFor {
				m.start(t, version)
			}
			t.Run(fault.name, func(t *testing.T) {
				m.exits = map[string]map[int]int{}
				fault.test(t)
				for _, command := range slices.Sorted(maps.Keys(m.exits)) {
					t.Log(command, "runs by exit code:", m.exits[command])
				}
			})
		}
	})
}

// start stages the subjects, and requires the staged answer to every question while nothing is wrong.
func (m *matrix) start(t *testing.T, version kafkatest.Version) {
	t.Helper()
	m.clusters = kafkatest.StartGuardedPair(t, version)
	m.trials, m.staged = nil, time.Now()
	for i := range m.subjects {
		m.subjects[i] = stageSubject(t, m.clusters[i].Cluster, m.clusters[1-i].Cluster, i == 1)
		for _, q := range questions {
			m.trials = append(m.trials, &trial{subject: m.subjects[i], line: q.line, want: []string{q.healthy, q.faulty}[i]})
		}
	}
	inParallel(m.trials, atOnce, func(tr *trial, add func(func())) {
		add(func() {
			var requests atomic.Int64
			tr.truth = tr.ask(t, tr.through(t, func() kafkatest.Link {
				return kafkatest.Link{Meddle: func(*kafkatest.Exchange) { requests.Add(1) }}
			}))
			tr.requests = int(requests.Load())
			assert.Equal(t, tr.want, tr.truth.answer(), "%s: %s", tr, tr.truth)
			assert.NotEqual(t, 2, tr.truth.exit, "%s: %s", tr, tr.truth)
			assert.Empty(t, tr.truth.Gaps, tr.String())
		})
	})
	require.False(t, t.Failed())
}

// judge counts a run, and fails the test if there is a fault in it.
func (m *matrix) judge(t *testing.T, tr *trial, how string, r result, fault error) {
	t.Helper()
	if fault != nil {
		t.Errorf("%s, %s: %v\n%s", tr, how, fault, r)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	command, _, _ := strings.Cut(tr.line, " ")
	if m.exits[command] == nil {
		m.exits[command] = map[int]int{}
	}
	m.exits[command][r.exit]++
}

// atEachPoint returns the test of a fault that begins at a request, for so many seeded requests of each run.
func (m *matrix) atEachPoint(count int, timeout time.Duration, fault func(e *kafkatest.Exchange, since int)) func(*testing.T) {
	limit := 2 * atOnce
	if timeout > 0 {
		limit = waitingAtOnce
	}
	return func(t *testing.T) {
		inParallel(m.trials, limit, func(tr *trial, add func(func())) {
			for _, n := range tr.points(t.Name(), count) {
				add(func() {
					var at atomic.Value
					via := tr.struck(t, n, func(e *kafkatest.Exchange, since int) {
						at.CompareAndSwap(nil, e.Key.Name())
						fault(e, since)
					})
					via.timeout = timeout
					r := tr.ask(t, via)
					m.judge(t, tr, fmt.Sprint("at request ", n, ", ", at.Load()), r, r.honest(tr.truth))
				})
			}
		})
	}
}

// cutReply cuts one reply: before it, in its length, or in its body.
func cutReply(e *kafkatest.Exchange, since int) {
	if since == 0 {
		e.Cut([]float64{0.5, 0, 0.02, 0.99}[e.Number%4])
	}
}

// restart hangs up, then loads, and then is well again.
func restart(e *kafkatest.Exchange, since int) {
	if since == 0 && e.Number%2 == 0 { // a broker that is still loading may also be the one that leadership moved to
		e.Refuse()
	} else if since < 2+e.Number%7 {
		e.AsLoading()
	}
}

// onLink runs each trial over a link, and judges it by the truth.
func (m *matrix) onLink(t *testing.T, how string, link kafkatest.Link, judge func(r, truth result) error) {
	t.Helper()
	limit := atOnce
	if link.Delay > 0 {
		limit = waitingAtOnce
	}
	inParallel(m.trials, limit, func(tr *trial, add func(func())) {
		add(func() {
			r := tr.ask(t, tr.through(t, func() kafkatest.Link { return link }))
			m.judge(t, tr, how, r, judge(r, tr.truth))
		})
	})
}

func (m *matrix) wrongClock(t *testing.T) {
	if !m.clusters[0].Version.AtLeast("3.3") {
		t.Skip("this release cannot tell its time")
	}
	m.onLink(t, "our clock is slow", kafkatest.Link{ClockAhead: clockFault}, result.onTime)
	m.onLink(t, "our clock is fast", kafkatest.Link{ClockAhead: -clockFault}, result.onTime)

	if m.clusters[0].Version.AtLeast("3.8") {
		noQuorum := kversion.Stable()
		noQuorum.SetMaxKeyVersion(kmsg.DescribeQuorum.Int16(), -1)
		m.onLink(t, "our clock is fast, and only coordinators can tell",
			kafkatest.Link{ClockAhead: -clockFault, Meddle: func(e *kafkatest.Exchange) { e.AsRelease(noQuorum) }}, result.onTime)
	}
}

func (m *matrix) slowLink(t *testing.T) {
	m.onLink(t, "far away", kafkatest.Link{Delay: 100 * time.Millisecond}, result.whole)
}

func (m *matrix) oldBroker(t *testing.T) {
	old := kversion.V2_8_0()
	m.onLink(t, "as Kafka 2.8", kafkatest.Link{Meddle: func(e *kafkatest.Exchange) { e.AsRelease(old) }},
		func(r, truth result) error { return r.honest(truth) })
}

// timeRunsOut ends each run at a seeded moment, on a link that is too slow for its --timeout.
func (m *matrix) timeRunsOut(t *testing.T) {
	const delay = 50 * time.Millisecond
	inParallel(m.trials, waitingAtOnce, func(tr *trial, add func(func())) {
		for _, n := range tr.points(t.Name(), 2) {
			add(func() {
				via := tr.through(t, func() kafkatest.Link { return kafkatest.Link{Delay: delay} })
				via.timeout = time.Duration(n+10) * delay // connecting takes the first ten, as a request may use only a third
				r := tr.ask(t, via)
				m.judge(t, tr, "within "+via.timeout.String(), r, r.honest(tr.truth))
			})
		}
	})
}
