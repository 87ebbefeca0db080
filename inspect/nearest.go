package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/dustin/go-humanize/english"
)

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
