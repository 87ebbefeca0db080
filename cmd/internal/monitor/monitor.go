// Package monitor repeats a check, and serves its last result over HTTP. A
// request only ever reads that result, so scrapes put no load on a cluster.
package monitor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/sync/errgroup"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/internal/wait"
)

// A Round makes a finished report, or fails if nothing could be inspected.
type Round func(context.Context) (*render.Document, error)

type monitor struct {
	log   io.Writer
	shown atomic.Pointer[result] // nil until the first round ends
	// good is the last report, and failure the error of the round before this one, or "".
	good    *render.Document
	failure string

	own      *prometheus.Registry
	rounds   *prometheus.CounterVec
	up, took prometheus.Gauge
}

// Serve runs rounds with a pause between them, and answers on the listener, until the context ends.
func Serve(ctx context.Context, listener net.Listener, pause time.Duration, log io.Writer, round Round) error {
	m := newMonitor(log, pause)
	server := &http.Server{Handler: m.handler(), ReadHeaderTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 5 * time.Minute}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return server.Serve(listener) })
	for ctx.Err() == nil {
		began := time.Now()
		if doc, err := round(ctx); ctx.Err() == nil {
			m.record(doc, err, began)
		}
		wait.Sleep(ctx, pause)
	}
	_ = server.Close() // Serve has the error, if there is one
	if err := group.Wait(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func newMonitor(log io.Writer, pause time.Duration) *monitor {
	m := &monitor{log: log, own: prometheus.NewRegistry(), good: &render.Document{Report: inspect.Policy{}.Report(nil, nil), Command: command}}
	m.own.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(m.own)
	m.up = with.NewGauge(prometheus.GaugeOpts{Name: "fkinspect_up", Help: "1 if the last round made a report. At 0, the other figures are from an earlier one."})
	m.took = with.NewGauge(prometheus.GaugeOpts{Name: "fkinspect_round_duration_seconds", Help: "How long the last round took."})
	m.rounds = with.NewCounterVec(prometheus.CounterOpts{Name: "fkinspect_rounds_total", Help: "Rounds that have ended."}, []string{"result"})
	m.rounds.WithLabelValues("ok")
	m.rounds.WithLabelValues("failed")
	with.NewGauge(prometheus.GaugeOpts{Name: "fkinspect_interval_seconds", Help: "The pause between rounds."}).Set(pause.Seconds())
	return m
}

const command = "fkinspect serve"

// record publishes a round. One that failed leaves the last report standing, with a gap that says so.
func (m *monitor) record(doc *render.Document, err error, began time.Time) {
	m.took.Set(time.Since(began).Seconds())
	if err == nil {
		doc.Command, doc.At = command, time.Now()
		if m.failure != "" {
			_, _ = fmt.Fprintln(m.log, "fkinspect: rounds succeed again")
		}
		m.good, m.failure = doc, ""
		m.shown.Store(newResult(doc))
		m.up.Set(1)
		m.rounds.WithLabelValues("ok").Inc()
		return
	}

	if m.failure != err.Error() {
		m.failure = err.Error()
		render.Error(m.log, fmt.Errorf("the round failed: %w", err))
	}
	stale := *m.good
	gap := inspect.GapOf(inspect.Unreachable, "the round at "+inspect.Moment(began), err)
	stale.Gaps = slices.Concat([]inspect.Gap{gap}, stale.Gaps)
	if stale.Status == inspect.Clean {
		stale.Status = inspect.Incomplete
	}
	if stale.Conclusion = "No round has succeeded yet."; !stale.At.IsZero() {
		stale.Conclusion = "Stale: the last round failed. This report is from " + inspect.Moment(stale.At) + "."
	}
	m.up.Set(0)
	m.shown.Store(newResult(&stale))
	m.rounds.WithLabelValues("failed").Inc()
}
