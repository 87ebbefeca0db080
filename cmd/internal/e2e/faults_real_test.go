package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/kafkax/kafkatest"
)

// The faults here are done to the brokers or to the process, and not by a proxy.

var everyACL = []kafkatest.ACL{
	"Read topic *", "Describe topic *", "DescribeConfigs topic *", "Describe group *", "Describe transactional-id *",
	"Describe cluster", "DescribeConfigs cluster",
}

func (m *matrix) missingACL(t *testing.T) {
	if !m.clusters[0].Guarded() {
		t.Skip("this release has no authorizer")
	}
	// Read implies Describe, so the second case leaves out both.
	for _, missing := range [][]kafkatest.ACL{nil, everyACL[:1], everyACL[:2], everyACL[2:3], everyACL[3:4], everyACL[4:5], everyACL[5:6], everyACL[6:]} {
		acls := slices.DeleteFunc(slices.Clone(everyACL), func(acl kafkatest.ACL) bool { return slices.Contains(missing, acl) })
		users := [2]kafkatest.User{m.clusters[0].User(t, acls...), m.clusters[1].User(t, acls...)}
		inParallel(m.trials, atOnce, func(tr *trial, add func(func())) {
			as := func(how string, via route) {
				add(func() {
					r := tr.ask(t, via)
					fault := r.honest(tr.truth)
					if missing == nil {
						fault = r.whole(tr.truth)
					} else if r.blamesACLs() {
						fault = nil
					}
					m.judge(t, tr, fmt.Sprint(how, missing), r, fault)
				})
			}
			own := slices.Index(m.subjects[:], tr.subject)
			as("without ", route{primary: m.clusters[own].SASL, standby: tr.standby.Addr, flags: users[own].Flags[2:]})
			if strings.Contains(tr.line, "STANDBY") {
				as("on the standby without ", route{
					primary: tr.primary.Addr, standby: m.clusters[1-own].SASL, flags: []string{"--target-command-config", users[1-own].Flags[3]},
				})
			}
		})
	}
}

// blamesACLs reports whether a run gives up, or refuses to write, because of what ACLs hide.
func (r result) blamesACLs() bool {
	return r.exit == 2 && strings.Contains(r.stderr, "ACL") || r.answer() == "refused" && strings.Contains(r.Actions[0].Reason, "hidden")
}

// realRestart asks again and again while the brokers freeze, thaw, stop and start.
func (m *matrix) realRestart(t *testing.T) {
	var over atomic.Bool
	var restarts sync.WaitGroup
	for _, c := range m.clusters {
		restarts.Go(func() {
			broker := c.Brokers[0]
			broker.Freeze()
			time.Sleep(time.Second) // the length of the fault
			broker.Thaw()
			broker.Stop()
			assert.NoError(t, broker.Start())
		})
	}
	go func() { restarts.Wait(); over.Store(true) }()
	inParallel(m.trials, -1, func(tr *trial, add func(func())) {
		add(func() {
			random := tr.random(t.Name())
			for deadline := time.Now().Add(3 * hung); assert.True(t, time.Now().Before(deadline), "%s never recovered", tr); {
				time.Sleep(time.Duration(random.IntN(1000)) * time.Millisecond) // or the runs would starve the brokers
				wasOver, r := over.Load(), tr.ask(t, tr.direct())
				fault := r.honest(tr.truth)
				if m.judge(t, tr, "during a restart", r, fault); fault != nil || wasOver && r.whole(tr.truth) == nil {
					return
				}
			}
		})
	})
	restarts.Wait()
}

// deletedTopic holds each run at a request, deletes the topics under all of them, and lets them go on.
func (m *matrix) deletedTopic(t *testing.T) {
	var held sync.WaitGroup
	deleted, after := make(chan struct{}), map[*trial]func() result{}
	var steps []func()
	starting := make(chan struct{}, atOnce)
	for _, tr := range m.trials {
		after[tr] = sync.OnceValue(func() result { <-deleted; return tr.ask(t, tr.direct()) })
		for _, n := range tr.points(t.Name(), 2) {
			held.Add(1)
			arrive := sync.OnceFunc(func() { <-starting; held.Done() })
			steps = append(steps, func() {
				r := tr.ask(t, tr.struck(t, n, func(*kafkatest.Exchange, int) { arrive(); <-deleted }))
				arrive() // it may have needed fewer requests this time
				m.judge(t, tr, fmt.Sprint("at request ", n), r, r.honest(tr.truth, after[tr]()))
			})
		}
	}
	var runs sync.WaitGroup
	defer runs.Wait()
	defer close(deleted)
	for _, step := range steps {
		starting <- struct{}{}
		runs.Go(step)
	}
	held.Wait()
	for _, s := range m.subjects {
		s.primary.DeleteTopics(t, s.in, s.out)
	}
}

// process prepares a run of the real binary, which is killed if it hangs.
func (tr *trial) process(t *testing.T, binary string, via route) (*exec.Cmd, *strings.Builder) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), hung)
	t.Cleanup(cancel)
	args, stderr := tr.commandLine(via), &strings.Builder{}
	if args[0] == "serve" {
		args = append(args, "--listen", "127.0.0.1:0")
	} else {
		formats := render.Formats()
		args = append(args, "-o", formats[tr.random(t.Name()).IntN(len(formats))])
	}
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Stderr = stderr
	return cmd, stderr
}

// closedPipe requires that a report which nobody got ends the process as it does any Unix tool.
func (m *matrix) closedPipe(t *testing.T) {
	binary := kafkatest.Program(t)
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, reader.Close())
	defer writer.Close()
	inParallel(m.trials, atOnce, func(tr *trial, add func(func())) {
		add(func() {
			cmd, stderr := tr.process(t, binary, tr.direct())
			if cmd.Stdout = writer; strings.HasPrefix(tr.line, "serve") {
				cmd.Stderr = writer // it prints nothing else
			}
			assert.Equal(t, "signal: broken pipe", fmt.Sprint(cmd.Run()), tr.String())
			assert.Empty(t, stderr.String(), tr.String())
			m.judge(t, tr, "", result{exit: cmd.ProcessState.ExitCode()}, nil)
		})
	})
}

// interrupt presses Ctrl-C while a run waits for a broker, long before its time is up.
func (m *matrix) interrupt(t *testing.T) {
	binary := kafkatest.Program(t)
	inParallel(m.trials, atOnce, func(tr *trial, add func(func())) {
		add(func() {
			waiting, freeze := context.WithCancel(t.Context())
			defer freeze()
			n := tr.random(t.Name()).IntN(tr.requests/2 + 1) // every run sends at least so many
			via := tr.struck(t, n, func(e *kafkatest.Exchange, _ int) { e.Freeze(); freeze() })
			via.timeout = time.Hour
			cmd, stderr := tr.process(t, binary, via)
			var stdout strings.Builder
			cmd.Stdout = &stdout
			if err := cmd.Start(); err != nil {
				t.Error(err)
				return
			}
			context.AfterFunc(waiting, func() { _ = cmd.Process.Signal(os.Interrupt) }) // a failure shows as a hang
			_ = cmd.Wait()                                                              // its exit code is checked below

			r := result{exit: cmd.ProcessState.ExitCode(), stdout: stdout.String(), stderr: stderr.String()}
			if strings.HasPrefix(tr.line, "serve") {
				assert.Equal(t, 0, r.exit, "%s: that is how it is stopped: %s", tr, r)
			} else {
				assert.Equal(t, result{exit: 2, stderr: "fkinspect: interrupted\n"}, r, "%s, at request %d", tr, n)
			}
			m.judge(t, tr, "", r, nil)
		})
	})
}
