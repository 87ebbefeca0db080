package partitions

import (
	"fmt"
	"slices"
	"time"

	"example.com/fkinspect/inspect"
)

const (
	// RecentTraffic is the period over which the traffic of partitions is compared.
	RecentTraffic = time.Hour
	// MinHotOffsets is the least that a hot partition has.
	MinHotOffsets = 1000
	// hotRatio is how many times it exceeds the median of the siblings that have any.
	hotRatio = 5
)

// skewCheck reports the partition that takes far more of a topic's traffic than
// its siblings. That is a note until the group falls behind on it. It must not
// flag a topic with too few records to tell, or partitions that are merely older
// than the ones that were added to them.
var skewCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "partition-skew",
		Article: "partition-skew",
		Finds:   "One partition takes far more records than its siblings.",
	},
	Judge: eachPlace(func(p *place) bool { return p.reader.skews[p.Topic].hot == p }, func(p *place, f *inspect.Finding) {
		skew := p.reader.skews[p.Topic]
		period := "in the log"
		if skew.recent {
			period = "from the last " + inspect.Span(RecentTraffic)
		}
		f.Confidence = inspect.Confirmed
		f.Summary = fmt.Sprintf("%s has %s of the topic's offsets %s: %s, where its siblings typically have %s.", p.Partition,
			inspect.Percent(float64(skew.offsets)/float64(skew.total)), period, inspect.Count(skew.offsets, "offset"), inspect.Count(skew.typical, "offset"))
		if !p.behind() {
			f.Severity = inspect.Info
		}
	}),
}

// A skew is how a topic's traffic is shared. Its hot is nil if that is fairly even.
type skew struct {
	hot                     *place
	offsets, typical, total int64
	recent                  bool // the figures are of recent traffic, not of the whole log
}

// skewOf judges the places of one topic by their recent traffic, if there is enough of it.
func skewOf(places []*place, recent map[inspect.Partition]int64) skew {
	if result := skewBy(places, func(p *place) int64 { return recent[p.Partition] }); result.total >= MinHotOffsets {
		result.recent = true
		return result
	}
	return skewBy(places, func(p *place) int64 { return p.Bounds.End - p.Bounds.Start })
}

func skewBy(places []*place, offsets func(*place) int64) skew {
	var result skew
	counts := make([]int64, len(places))
	for i, p := range places {
		counts[i] = offsets(p)
		result.total += counts[i]
	}
	result.offsets = slices.Max(counts)
	hottest := slices.Index(counts, result.offsets)
	used := slices.DeleteFunc(slices.Delete(counts, hottest, hottest+1), func(n int64) bool { return n == 0 })
	result.typical = inspect.UpperMedian(used)
	if len(places) > 1 && result.offsets >= max(MinHotOffsets, hotRatio*result.typical) {
		result.hot = places[hottest]
	}
	return result
}
