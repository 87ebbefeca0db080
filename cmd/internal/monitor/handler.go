package monitor

import (
	"bytes"
	"net/http"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"example.com/fkinspect/cmd/internal/render"
)

// A result is a report in each of its forms. Each is made once, when it is first asked for.
type result struct {
	metrics func() prometheus.Gatherer
	pages   map[string]func() ([]byte, error) // by format
}

func newResult(doc *render.Document) *result {
	page := func(format string) func() ([]byte, error) {
		return sync.OnceValues(func() ([]byte, error) {
			var out bytes.Buffer
			err := render.Write(&out, format, doc)
			return out.Bytes(), err
		})
	}
	return &result{
		metrics: sync.OnceValue(func() prometheus.Gatherer { return render.Metrics(doc) }),
		pages:   map[string]func() ([]byte, error){"html": page("html"), "json": page("json")},
	}
}

func (m *monitor) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", m.page("html", "text/html; charset=utf-8"))
	mux.Handle("GET /report.json", m.page("json", "application/json"))
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		gatherers := prometheus.Gatherers{m.own}
		if shown := m.shown.Load(); shown != nil {
			gatherers = append(gatherers, shown.metrics())
		}
		promhttp.HandlerFor(gatherers, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	})
	// A failed round leaves it healthy: a restart would not cure Kafka, and would lose the last report.
	mux.Handle("GET /healthz", m.onceReady(func(w http.ResponseWriter, _ *result) { _, _ = w.Write([]byte("ok\n")) }))
	return mux
}

func (m *monitor) page(format, contentType string) http.Handler {
	return m.onceReady(func(w http.ResponseWriter, shown *result) {
		page, err := shown.pages[format]()
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Cache-Control", "no-store")
		_, _ = w.Write(page) // the client may have left
	})
}

func (m *monitor) onceReady(answer func(http.ResponseWriter, *result)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if shown := m.shown.Load(); shown != nil {
			answer(w, shown)
		} else {
			http.Error(w, "the first round has not ended yet", http.StatusServiceUnavailable)
		}
	})
}
