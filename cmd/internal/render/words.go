package render

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/fkinspect/inspect"
)

// partitionList words partitions by topic: "audit partition 2, orders partitions 0-11".
func partitionList(partitions []inspect.Partition) string {
	numbers := inspect.ByTopic(partitions)
	var topics []string
	for _, topic := range slices.Sorted(maps.Keys(numbers)) {
		topics = append(topics, topic+" "+numbered("partition", numbers[topic]))
	}
	return inspect.Some(topics, topicsShown)
}

// numbered words a set of numbers as ranges: "subtasks 0-3, 7".
func numbered(noun string, numbers []int32) string {
	numbers = inspect.Distinct(numbers)
	if len(numbers) > 1 {
		noun += "s"
	}
	var ranges []string
	for len(numbers) > 0 {
		run := 1
		for run < len(numbers) && numbers[run] == numbers[run-1]+1 {
			run++
		}
		if run == 1 {
			ranges = append(ranges, fmt.Sprint(numbers[0]))
		} else {
			ranges = append(ranges, fmt.Sprintf("%d-%d", numbers[0], numbers[run-1]))
		}
		numbers = numbers[run:]
	}
	if len(ranges) > namesShown {
		ranges = append(ranges[:namesShown], "...")
	}
	return noun + " " + strings.Join(ranges, ", ")
}

// spanOf words a number of seconds.
func spanOf(seconds float64) string {
	return inspect.Span(time.Duration(seconds * float64(time.Second)))
}

func valueOr[T any](value *T, otherwise T) T {
	if value == nil {
		return otherwise
	}
	return *value
}

// wordOr words a value that may be unknown.
func wordOr[T any](value *T, word func(T) string, otherwise string) string {
	if value == nil {
		return otherwise
	}
	return word(*value)
}

func orDash[T any](value *T, word func(T) string) string { return wordOr(value, word, "-") }

func offsetOr(offset *int64, otherwise string) string { return wordOr(offset, number, otherwise) }

func shareOf(share *float64) string { return orDash(share, inspect.Percent) }

func number[N int16 | int32 | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}
