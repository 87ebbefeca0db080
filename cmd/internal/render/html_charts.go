package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/inspect/watermark"
)

func charts(doc *Document) []chart {
	all := []chart{operatorChart(doc), transactionChart(doc), lagChart(doc), eventTimeChart(doc), mirrorChart(doc)}
	return slices.DeleteFunc(all, func(c chart) bool { return len(c.Rows) == 0 })
}

// tones returns the severity of the worst finding about each key.
func tones[K comparable](doc *Document, key func(inspect.Finding) (K, bool)) map[K]inspect.Severity {
	worst := map[K]inspect.Severity{}
	for _, f := range doc.Findings {
		if k, ok := key(f); ok && f.Severity.AtLeast(worst[k]) {
			worst[k] = f.Severity
		}
	}
	return worst
}

func operatorChart(doc *Document) chart {
	tone := tones(doc, func(f inspect.Finding) ([2]string, bool) { return [2]string{f.Subject.JobID, f.Subject.Operator}, true })
	c := chart{Title: "Flink operators", Head: []string{"Operator", "Job", "Tasks", "Busy", "Backpressured", "Last checkpoint"}, Axis: "Time busy"}
	for _, j := range doc.Jobs {
		for _, o := range j.Operators {
			c.Rows = append(c.Rows, chartRow{
				Cells: []string{o.Name, j.Name + " (" + string(j.State) + ")", strconv.Itoa(o.Parallelism), shareOf(o.Busy), shareOf(o.Backpressured), lastCheckpoint(j)},
				Tone:  tone[[2]string{j.ID, o.Name}], Percent: valueOr(o.Busy, 0), Unknown: o.Busy == nil,
			})
		}
	}
	return c.scaled(1)
}

// transactionChart is a timeline from each first write, through now, to the deadline.
// Its halves have a scale each, as ages are seconds where timeouts are hours.
func transactionChart(doc *Document) chart {
	tone := tones(doc, func(f inspect.Finding) (int64, bool) {
		return *cmp.Or(f.Subject.ProducerID, new(int64)), f.Subject.ProducerID != nil && !f.Subject.Standby
	})
	past, future := minAxis.Seconds(), minAxis.Seconds()
	for _, row := range doc.Transactions {
		past, future = max(past, valueOr(row.Age, 0)), max(future, valueOr(row.TimeLeft(), 0))
	}
	c := chart{
		Title: "Open transactions", Head: []string{"Id", "Verdict", "Partitions", "Open for", "Times out in"},
		Ends: []string{spanOf(past) + " ago", "now", "in " + spanOf(future)},
	}
	for _, row := range doc.Transactions {
		r, left := chartRow{Tone: tone[row.ProducerID], Percent: valueOr(row.Age, past), Ahead: 100}, "never"
		switch seconds := row.TimeLeft(); {
		case seconds != nil:
			r.Ahead, left = 100*max(0, *seconds)/future, spanOf(max(0, *seconds))
		case row.Verdict == txn.Unverified:
			r.Unknown, left = true, "unknown"
		case row.Verdict == txn.Healthy && row.State != nil && *row.State != txn.Ongoing:
			r.Ahead, left = 0, "it is ending"
		}
		id := *cmp.Or(row.TransactionalID, new(fmt.Sprint("producer ", row.ProducerID)))
		r.Cells = []string{id, string(row.Verdict), partitionList(row.Partitions), orDash(row.Age, spanOf), left}
		c.Rows = append(c.Rows, r)
	}
	return c.scaled(past)
}

// A place is a partition as a group reads it.
type place struct {
	group string
	inspect.Partition
}

func placeOf(f inspect.Finding) (place, bool) {
	s := f.Subject
	return place{s.Group, inspect.Partition{Topic: s.Topic, Number: *cmp.Or(s.Partition, new(int32))}}, s.Partition != nil
}

// aboutMirror tells the findings on a partition's copy from those on its readers.
func aboutMirror(f inspect.Finding) bool { return strings.HasPrefix(f.Check, "mirror-") }

func lagChart(doc *Document) chart {
	tone := tones(doc, func(f inspect.Finding) (place, bool) {
		at, ok := placeOf(f)
		return at, ok && !aboutMirror(f)
	})
	c := chart{Title: "Consumer lag", Head: []string{"Group", "Partition", "Unread", "Withheld", "Oldest unread"}, Axis: "Age of the oldest unread record"}
	for _, row := range doc.Partitions {
		c.Rows = append(c.Rows, chartRow{
			Cells: []string{row.Group, row.String(), records(row.Lag, row.Exactness), orDash(row.Withheld, humanize.Comma), orDash(row.LagSeconds, spanOf)},
			Tone:  tone[place{row.Group, row.Partition}], Percent: valueOr(row.LagSeconds, 0), Unknown: row.LagSeconds == nil,
		})
	}
	return c.scaled(minAxis.Seconds())
}

func records(count *int64, exactness inspect.Exactness) string {
	if count != nil && exactness == inspect.AtMost {
		return "≤ " + humanize.Comma(*count)
	}
	return orDash(count, humanize.Comma)
}

func eventTimeChart(doc *Document) chart {
	c := chart{Title: "Event time", Head: []string{"Partition", "State", "Newest event", "Disorder", "Behind"}, Axis: "Distance from the newest partition"}
	for _, row := range doc.EventTime {
		r := chartRow{Percent: valueOr(row.Behind, 0), Unknown: row.Behind == nil, Cells: []string{
			row.String(), string(row.State), orDash(row.MaxTimestamp, inspect.Moment), orDash(row.MaxDisorder, spanOf), orDash(row.Behind, spanOf),
		}}
		if row.State != watermark.Healthy {
			r.Tone = inspect.Warning
		}
		c.Rows = append(c.Rows, r)
	}
	return c.scaled(minAxis.Seconds())
}

func mirrorChart(doc *Document) chart {
	tone := tones(doc, func(f inspect.Finding) (place, bool) {
		at, ok := placeOf(f)
		return at, ok && aboutMirror(f)
	})
	c := chart{Title: "Mirror lag", Head: []string{"Partition", "Copy", "Copied to offset", "Not copied", "Oldest"}, Axis: "Age of the oldest uncopied record"}
	if doc.Failover != nil && doc.Failover.Verdict != doc.Conclusion {
		c.Note = doc.Failover.Verdict
	}
	for _, row := range doc.Mirror {
		c.Rows = append(c.Rows, chartRow{
			Cells: []string{row.String(), row.TargetTopic, offsetOr(row.CopiedOffset, "-"), records(row.Lag, row.Exactness), orDash(row.LagSeconds, spanOf)},
			Tone:  tone[place{Partition: row.Partition}], Percent: valueOr(row.LagSeconds, 0), Unknown: row.LagSeconds == nil,
		})
	}
	return c.scaled(minAxis.Seconds())
}
