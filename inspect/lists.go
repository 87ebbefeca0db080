package inspect

import (
	"cmp"
	"slices"
)

// Distinct returns the values in order, once each.
func Distinct[T cmp.Ordered](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// LowerMedian returns the middle value, the lower of two, or zero if there is none. It sorts the values.
func LowerMedian[T cmp.Ordered](values []T) T { return ranked(values, (len(values)-1)/2) }

// UpperMedian is [LowerMedian], but returns the higher of two.
func UpperMedian[T cmp.Ordered](values []T) T { return ranked(values, len(values)/2) }

func ranked[T cmp.Ordered](values []T, rank int) (value T) {
	if len(values) == 0 {
		return value
	}
	slices.Sort(values)
	return values[rank]
}
