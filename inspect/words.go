package inspect

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Span words a duration for people, in its two largest units: "4m10s", "3d2h".
func Span(d time.Duration) string {
	const day = 24 * time.Hour
	twoUnits := func(large, small time.Duration, largeName, smallName string) string {
		if rest := d % large / small; rest > 0 {
			return fmt.Sprintf("%d%s%d%s", d/large, largeName, rest, smallName)
		}
		return fmt.Sprintf("%d%s", d/large, largeName)
	}
	switch {
	case d >= 2*day:
		return twoUnits(day, time.Hour, "d", "h")
	case d >= time.Hour:
		return twoUnits(time.Hour, time.Minute, "h", "m")
	case d >= time.Minute:
		return twoUnits(time.Minute, time.Second, "m", "s")
	case d >= 10*time.Second:
		return d.Truncate(time.Second).String()
	case d >= time.Second:
		return d.Round(100 * time.Millisecond).String()
	default:
		return d.Round(time.Millisecond).String()
	}
}

// SpanFlag words a duration as the value of a flag: like [Span], unless that would change it.
func SpanFlag(d time.Duration) string {
	if parsed, err := time.ParseDuration(Span(d)); err == nil && parsed == d {
		return Span(d)
	}
	return d.String()
}

// Moment words a time in UTC, so that a report reads the same wherever it is pasted.
func Moment(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// Count words a number of things: "1 offset", "1,200 offsets", "2 prefixes".
func Count[N ~int | ~int32 | ~int64](n N, singular string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(int(n), singular, "")
}

// Some lists up to limit names, and counts the rest: "a, b and 7 more".
func Some(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %s more", strings.Join(names[:limit], ", "), humanize.Comma(int64(len(names)-limit)))
}

// Percent words a share in whole percent: "97%".
func Percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }
