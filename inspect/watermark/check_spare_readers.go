package watermark

import (
	"fmt"
	"math"
	"strconv"

	"example.com/fkinspect/inspect"
)

// spareReadersCheck reports source subtasks that get no partition, and so never
// emit a watermark. Each topic starts at a reader of its own, so several topics
// can leave a reader spare even when there are more partitions than readers.
var spareReadersCheck = inspect.Check[*Assessment]{
	Rule: inspect.Rule{
		ID:      "watermark-spare-readers",
		Article: "source-without-splits",
		Finds:   "At this --parallelism, some source subtasks get no partition.",
	},
	Judge: func(a *Assessment) []inspect.Finding {
		spare := a.spareReaders()
		if len(spare) == 0 {
			return nil
		}
		names := make([]string, len(spare))
		for i, subtask := range spare {
			names[i] = strconv.Itoa(subtask)
		}
		f := a.finding(a.Splits[0].Topic)
		f.Evidence = nil // no clock is involved
		f.Summary = fmt.Sprintf("At parallelism %d, a source of %s leaves %s with nothing to read.",
			a.Parallelism, inspect.Count(len(a.Splits), "partition"), inspect.Count(len(spare), "subtask"))
		f.Note("spare subtasks", inspect.Some(names, 32))
		a.settleSpare(&f)
		return []inspect.Finding{f}
	},
}

// spareReaders lists the subtasks that a job started without state gives no partition.
func (a *Assessment) spareReaders() []int {
	if a.Parallelism == 0 || len(a.Splits) == 0 {
		return nil
	}
	busy := make([]bool, a.Parallelism)
	for _, split := range a.Splits {
		busy[owner(split.Partition, a.Parallelism)] = true
	}
	var spare []int
	for subtask, reads := range busy {
		if !reads {
			spare = append(spare, subtask)
		}
	}
	return spare
}

// owner returns the subtask to which Flink's KafkaSourceEnumerator assigns a partition.
func owner(p inspect.Partition, parallelism int) int {
	first := int(inspect.JavaHash(p.Topic)*31&math.MaxInt32) % parallelism
	return (first + int(p.Number)) % parallelism
}
