package kafkax

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCoordinatorPartition(t *testing.T) {
	for id, want := range map[string]int{ // with the hash codes that a JVM gives
		"orders-prod-3-812":  21, // 1694911921
		"zürich-😀-0-1":       21, // -888846471
		"hello":              22, // 99162322
		"polygenelubricants": 0,  // -2147483648
	} {
		assert.Equal(t, want, coordinatorPartition(id, 50), id)
	}
}

func TestProbesFallOnEveryPartition(t *testing.T) {
	for partitions := 1; partitions <= hiddenCoordinators; partitions += 7 {
		stem := fmt.Sprint("prefix-é-", partitions, probeStem)
		for _, probes := range []int{partitions, hiddenCoordinators} {
			hit := map[int]bool{}
			for _, id := range probeIDs(stem, probes) {
				hit[coordinatorPartition(id, partitions)] = true
			}
			require.Len(t, hit, partitions, stem)
		}
	}
}
