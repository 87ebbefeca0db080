package watermark

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// secondsLimit tells the unit of an epoch number by its size. It lies past the
// year 9999, a common stand-in for "never", which must not pass for the 1970s
// in the next unit.
const secondsLimit = 300_000_000_000

// Go accepts a fraction after the seconds of each layout.
var layouts = [...]struct {
	layout string
	form   Form
}{
	{time.RFC3339, ZonedText},
	{"2006-01-02T15:04:05", LocalText},
	{"2006-01-02T15:04:05Z0700", ZonedText},
	{"2006-01-02T15:04:05Z07", ZonedText},
	// Java's toString leaves out zero seconds.
	{"2006-01-02T15:04Z07:00", ZonedText},
	{"2006-01-02T15:04", LocalText},
	{"20060102T150405Z0700", ZonedText},
	{"20060102T150405", LocalText},
}

// parseTime reads an epoch number or a date and time, to Flink's precision of a millisecond.
func parseTime(text string) (time.Time, Form) {
	text = strings.TrimSpace(text)
	if !strings.ContainsAny(text, ":Tt") {
		return parseEpoch(text)
	}
	text, _, _ = strings.Cut(text, "[") // Java names the zone after its offset
	text = strings.ToUpper(strings.Replace(text, " ", "T", 1))
	for _, l := range layouts {
		// Year 1 is the zero time of Go and .NET, which means that it was never set.
		if t, err := time.Parse(l.layout, text); err == nil && t.Year() > 1 {
			return time.UnixMilli(t.UnixMilli()), l.form
		}
	}
	return time.Time{}, NotATime
}

func parseEpoch(text string) (time.Time, Form) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return fromEpoch(n)
	}
	n, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil, !(n >= 0 && n < math.MaxInt64):
		return time.Time{}, NotATime
	case n < secondsLimit:
		return time.UnixMilli(int64(math.Round(n*1e6)) / 1000), Seconds
	default:
		return fromEpoch(int64(n))
	}
}

func fromEpoch(n int64) (time.Time, Form) {
	switch {
	case n < 0:
		return time.Time{}, NotATime
	case n < secondsLimit:
		return time.Unix(n, 0), Seconds
	case n < secondsLimit*1e3:
		return time.UnixMilli(n), Millis
	case n < secondsLimit*1e6:
		return time.UnixMilli(n / 1e3), Micros
	default:
		return time.UnixMilli(n / 1e6), Nanos
	}
}
