package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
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

// Nearest returns up to three of the known names that the user may have meant, closest first.
func Nearest(typed string, known []string) []string {
	typed = strings.ToLower(typed)
	distance := map[string]int{}
	var near []string
	for _, name := range known {
		lower := strings.ToLower(name)
		d := levenshtein.ComputeDistance(typed, lower)
		if d <= max(2, len(typed)/2) || strings.Contains(lower, typed) || strings.Contains(typed, lower) {
			distance[name] = d
			near = append(near, name)
		}
	}
	slices.SortFunc(near, func(a, b string) int {
		return cmp.Or(cmp.Compare(distance[a], distance[b]), cmp.Compare(a, b))
	})
	return near[:min(3, len(near))]
}

// An UnknownNameError reports a name that the user typed and that does not exist.
type UnknownNameError struct {
	Kind, Name string
	Known      []string
}

func (e *UnknownNameError) Error() string {
	message := fmt.Sprintf("there is no %s %q", e.Kind, e.Name)
	if near := Nearest(e.Name, e.Known); len(near) > 0 {
		message += "; did you mean " + english.WordSeries(near, "or") + "?"
	}
	return message
}
