package watermark

import (
	"fmt"
	"strings"
	"time"
)

// A unit is a unit of time as Java, SQL and Flink's options spell it.
type unit struct {
	length            time.Duration
	java, sql, option string
}

// inUnits returns d in the largest unit that divides it.
func inUnits(d time.Duration) (int64, unit) {
	for _, u := range []unit{
		{day, "Days", "DAY", "d"},
		{time.Hour, "Hours", "HOUR", "h"},
		{time.Minute, "Minutes", "MINUTE", "min"},
		{time.Second, "Seconds", "SECOND", "s"},
	} {
		if d%u.length == 0 {
			return int64(d / u.length), u
		}
	}
	return d.Milliseconds(), unit{length: time.Millisecond, java: "Millis", option: "ms"}
}

func javaDuration(d time.Duration) string {
	n, u := inUnits(d)
	return fmt.Sprintf("Duration.of%s(%d)", u.java, n)
}

// sqlInterval takes a rung. Each has at most the two digits that SQL allows by default.
func sqlInterval(d time.Duration) string {
	if n, u := inUnits(d); u.sql != "" {
		return fmt.Sprintf("INTERVAL '%d' %s", n, u.sql)
	}
	return fmt.Sprintf("INTERVAL '%.3f' SECOND", d.Seconds())
}

func optionDuration(d time.Duration) string {
	n, u := inUnits(d)
	return fmt.Sprint(n, u.option)
}

func (s strategy) java() string {
	lines := []string{"WatermarkStrategy.<Event>forBoundedOutOfOrderness(" + javaDuration(s.bound) + ")"}
	if !s.clock.IsKafka() {
		lines = append(lines, "    // "+s.clock.String()+", in epoch milliseconds",
			"    .withTimestampAssigner((event, kafkaTime) -> event.time())")
	}
	if s.idleness > 0 {
		lines = append(lines, "    .withIdleness("+javaDuration(s.idleness)+")")
	}
	if s.drift > 0 {
		lines = append(lines, `    .withWatermarkAlignment("sources", `+javaDuration(s.drift)+")")
	}
	return strings.Join(lines, "\n")
}

func (s strategy) sql() string {
	lines := []string{"event_time TIMESTAMP_LTZ(3) METADATA FROM 'timestamp',"}
	if !s.clock.IsKafka() {
		lines[0] = "-- event_time is the TIMESTAMP(3) column for " + s.clock.String()
	}
	lines = append(lines, "WATERMARK FOR event_time AS event_time - "+sqlInterval(s.bound))

	var options []string
	if s.idleness > 0 {
		options = append(options, "'scan.watermark.idle-timeout' = '"+optionDuration(s.idleness)+"'")
	}
	if s.drift > 0 {
		options = append(options, "'scan.watermark.alignment.group' = 'sources'",
			"'scan.watermark.alignment.max-drift' = '"+optionDuration(s.drift)+"'")
	}
	if len(options) > 0 {
		lines = append(lines, "-- and in the table's WITH clause:", strings.Join(options, ",\n"))
	}
	return strings.Join(lines, "\n")
}
