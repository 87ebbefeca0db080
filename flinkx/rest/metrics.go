package rest

import (
	"context"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"example.com/fkinspect/inspect/job"
)

// Flink answers 404 to a request line of more than 4,096 bytes.
const longestURL = 3500

// A number is a metric's value. Flink writes those that JSON lacks as strings, such as "NaN".
type number float64

func (n *number) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseFloat(strings.Trim(string(text), `"`), 64)
	if err != nil {
		value = math.NaN()
	}
	*n = number(value)
	return nil
}

func (n number) share() float64 {
	if math.IsNaN(float64(n)) {
		return 0
	}
	return min(max(float64(n), 0), 1)
}

// integer is exact up to 2^53, which covers every real time and offset, and at both ends of int64.
func (n number) integer() int64 {
	switch {
	case n >= math.MaxInt64:
		return math.MaxInt64
	case n > math.MinInt64:
		return int64(n)
	}
	return math.MinInt64
}

func (n number) watermark() job.Watermark { return job.Watermark(n.integer()) }

// An aggregate is one metric over all the subtasks of an operator.
type aggregate struct {
	Name string `json:"id"`
	Min  number `json:"min"`
	Max  number `json:"max"`
	Sum  number `json:"sum"`
}

type values map[string]aggregate

// sum adds up a count over the operators of a chain. It is nil if none has it.
func (v values) sum(suffix string) (total *int64) {
	for name, value := range v {
		if strings.HasSuffix(name, suffix) && value.Sum >= 0 {
			if total == nil {
				total = new(int64)
			}
			*total += value.Sum.integer()
		}
	}
	return total
}

// list reads the names of the operator's metrics, unless that has been done.
func (m *meter) list(ctx context.Context) error {
	if m.names != nil {
		return nil
	}
	var reply []aggregate
	err := m.get(ctx, m.vertex()+"/subtasks/metrics", &reply)
	for _, metric := range reply {
		m.names = append(m.names, metric.Name)
	}
	slices.Sort(m.names)
	return err
}

// values reads the metrics whose names are wanted, in as few requests as Flink accepts.
func (m *meter) values(ctx context.Context, wanted func(name string) bool) (values, error) {
	path := m.vertex() + "/subtasks/metrics?agg=min,max,sum&get="
	var batches []string
	for _, name := range m.names {
		if !wanted(name) {
			continue
		}
		name = url.QueryEscape(name)
		if last := len(batches) - 1; last >= 0 && len(m.base)+len(batches[last])+len(name) < longestURL {
			batches[last] += "," + name
		} else {
			batches = append(batches, path+name)
		}
	}
	all := values{}
	for _, batch := range batches {
		var reply []aggregate
		if err := m.get(ctx, batch, &reply); err != nil {
			return nil, err
		}
		for _, metric := range reply {
			all[metric.Name] = metric
		}
	}
	return all, nil
}

func hasSuffix(name string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// splitMetric takes apart "<operator>.KafkaSourceReader.topic.<topic>.partition.<n>.currentOffset"
// and, from Flink 2.1, "<operator>.split.<split>.watermark.<metric>". No part holds a dot.
func splitMetric(name string) (split, metric string) {
	switch parts := strings.Split(name, "."); {
	case len(parts) == 7 && parts[1] == "KafkaSourceReader" && parts[6] == "currentOffset":
		return parts[3] + "-" + parts[5], parts[6]
	case len(parts) == 5 && parts[1] == "split" && (parts[4] == "currentWatermark" || parts[4] == "accumulatedIdleTimeMs"):
		return parts[2], parts[4]
	}
	return "", ""
}

// splits reads a source's splits, in order of name.
func (m *meter) splits(ctx context.Context) ([]job.Split, error) {
	values, err := m.values(ctx, func(name string) bool { split, _ := splitMetric(name); return split != "" })
	if err != nil {
		return nil, err
	}
	named := map[string]job.Split{}
	for name, value := range values {
		name, metric := splitMetric(name)
		split := named[name]
		switch split.Name = name; metric {
		case "currentOffset":
			split.Offset = new(value.Max.integer())
		case "currentWatermark":
			split.Watermark = new(value.Max.watermark())
		default:
			split.IdleFor = millis(value.Max.integer()).duration()
		}
		named[name] = split
	}
	splits := slices.AppendSeq([]job.Split{}, maps.Values(named))
	slices.SortFunc(splits, func(a, b job.Split) int { return strings.Compare(a.Name, b.Name) })
	return splits, nil
}
