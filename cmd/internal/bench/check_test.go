package bench

import (
	"fmt"
	"slices"
	"testing"
)

// BenchmarkCheck has two groups on all 10,000 partitions, which the peer does not look at.
func BenchmarkCheck(b *testing.B) {
	c := largeCluster(b)
	commitBehind(b, c, "caught-up", 0)
	commitBehind(b, c, "behind", 4)
	// Every sink of the cluster is silent, so by default the run also waits for signs of life.
	for _, row := range [][]string{{"no-wait", "--observe", "0"}, {"html", "--observe", "0", "-o", "html"}, {"default"}} {
		b.Run(row[0], func(b *testing.B) {
			compare(b, fkinspect(b, fmt.Sprint(hungProducer), slices.Concat([]string{"check", "-b", c.Addr}, row[1:])...), findHanging(b, c))
		})
	}
}
