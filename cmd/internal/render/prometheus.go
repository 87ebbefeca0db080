package render

import (
	"io"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"example.com/fkinspect/inspect"
)

func writePrometheus(w io.Writer, doc *Document) error {
	families, err := Metrics(doc).Gather()
	if err != nil {
		return err
	}
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(w, family); err != nil {
			return err
		}
	}
	return nil
}

// Metrics returns the document's figures. One that is unknown has no series.
// No label holds a transactional id, of which a job makes new ones at every checkpoint.
func Metrics(doc *Document) prometheus.Gatherer {
	m := &metrics{}
	m.report(doc)
	m.transactions(doc)
	m.positions(doc)
	m.mirror(doc)
	m.jobs(doc)
	m.actions(doc)

	registry := prometheus.NewRegistry()
	registry.MustRegister(m)
	return registry
}

func (m *metrics) report(doc *Document) {
	if !doc.At.IsZero() {
		m.gauge("report_timestamp_seconds", "When the report was made.", most).put(float64(doc.At.Unix()))
	}
	status := m.gauge("status", "1 for the status of the report, and 0 for the others.", sum, "status")
	for _, s := range []inspect.Status{inspect.Clean, inspect.Findings, inspect.Incomplete} {
		status.put(oneIf(s == doc.Status), string(s))
	}

	gaps := m.gauge("gaps", "Things that could not be read.", sum, "reason")
	for _, reason := range []inspect.GapReason{inspect.Denied, inspect.Unreachable, inspect.Unsupported, inspect.Limit} {
		gaps.put(0, string(reason))
	}
	for _, gap := range doc.Gaps {
		gaps.put(1, string(gap.Reason))
	}

	findings := m.gauge("findings", "Findings, by their check and subject.", sum,
		"check", "severity", "confidence", "ignored", "article", "prefix", "group", "topic", "partition", "flink_job")
	blocked := m.gauge("blocked_offsets", "Offsets that an unhealthy transaction withholds from read_committed readers.", most, "topic", "partition")
	for _, f := range doc.Findings {
		s, partition := f.Subject, ""
		if s.Partition != nil {
			partition = number(*s.Partition)
		}
		findings.put(1, f.Check, string(f.Severity), string(f.Confidence), strconv.FormatBool(f.Ignored), f.Article, s.Prefix, s.Group, s.Topic, partition, s.Job)
		for _, b := range f.Blocked {
			putKnown(blocked, b.Withheld, b.Topic, number(b.Number))
		}
	}

	matches := m.gauge("log_matches", "Log messages that point to an article.", sum, "article", "severity")
	for _, match := range doc.Matches {
		matches.put(float64(match.Count), match.Article, string(match.Severity))
	}
}

// metrics is a collector of fixed values.
type metrics struct{ gauges []*gauge }

// A gauge merges the values that it gets for one set of labels.
type gauge struct {
	desc   *prometheus.Desc
	merge  func(a, b float64) float64
	values map[string]float64 // by label values, each ended by a newline
}

func sum(a, b float64) float64   { return a + b }
func most(a, b float64) float64  { return max(a, b) }
func least(a, b float64) float64 { return min(a, b) }

func (m *metrics) gauge(name, help string, merge func(a, b float64) float64, labels ...string) *gauge {
	g := &gauge{desc: prometheus.NewDesc("fkinspect_"+name, help, labels, nil), merge: merge, values: map[string]float64{}}
	m.gauges = append(m.gauges, g)
	return g
}

func (g *gauge) put(value float64, labels ...string) {
	var key strings.Builder
	for _, label := range labels {
		key.WriteString(plain(label) + "\n")
	}
	if before, ok := g.values[key.String()]; ok {
		value = g.merge(before, value)
	}
	g.values[key.String()] = value
}

func putKnown[N int64 | float64](g *gauge, value *N, labels ...string) {
	if value != nil {
		g.put(float64(*value), labels...)
	}
}

func (m *metrics) Describe(descs chan<- *prometheus.Desc) {
	for _, g := range m.gauges {
		descs <- g.desc
	}
}

func (m *metrics) Collect(samples chan<- prometheus.Metric) {
	for _, g := range m.gauges {
		for key, value := range g.values {
			labels := strings.Split(key, "\n")
			samples <- prometheus.MustNewConstMetric(g.desc, prometheus.GaugeValue, value, labels[:len(labels)-1]...)
		}
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
