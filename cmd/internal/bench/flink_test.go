package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/fkinspect/flinkx/flinktest"
	"example.com/fkinspect/inspect/checkpoint"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/kafkax/kafkatest"
)

// BenchmarkJob times a real Flink cluster whose metrics are fresh, so that no run waits for them.
func BenchmarkJob(b *testing.B) {
	for _, shape := range []struct{ jobs, parallelism int }{{1, 2}, {20, 10}} {
		b.Run(fmt.Sprint(shape.jobs, "-jobs"), func(b *testing.B) {
			c, flink := tinyCluster(b), kafkatest.StartFlink(b, kafkatest.Flink2, map[string]string{
				"metrics.fetcher.update-interval": "10 s", "web.refresh-interval": "3000", "web.checkpoints.history": "10", // Flink's defaults
			})
			for i := range shape.jobs {
				flink.Run(b, c, kafkatest.Job{Topic: topic, Prefix: fmt.Sprint("live-", i, "-prod"), Parallelism: shape.parallelism, Interval: 10 * time.Second}).AwaitCheckpoints(1)
			}
			eachFormat(b, "live-0-prod", func(b *testing.B, format, expect string) {
				ours := fkinspect(b, expect, "job", "--flink", flink.URL, "--observe", "0", "-o", format)
				ours.warmUp(b)
				alone(b, ours)
			})
		})
	}
}

// BenchmarkCheckpoint times the commands that hold a checkpoint against a cluster.
func BenchmarkCheckpoint(b *testing.B) {
	for _, shape := range smallestAndLargest {
		b.Run(shape.name, func(b *testing.B) {
			c := shape.start(b)
			last := map[string]int64{"tiny": tinyHistory, "large": history}[shape.name] + 1
			open := c.Describe(b, txn.Name{Prefix: prefix, N: last}.String())
			promised := checkpoint.Transaction{ID: open.TxnID, ProducerID: open.ProducerID, Epoch: open.ProducerEpoch}
			path := filepath.Join(b.TempDir(), "_metadata")
			require.NoError(b, os.WriteFile(path, flinktest.Job(prefix, promised, topic, make([]int64, subtasks)...), 0o600))

			for _, args := range [][]string{{"checkpoint", path}, {"commit", "--checkpoint", path, "--dry-run"}} {
				b.Run(args[0], func(b *testing.B) {
					eachFormat(b, promised.ID, func(b *testing.B, format, expect string) {
						alone(b, command{expect: expect, args: slices.Concat(args, []string{"-o", format})}.on(b, c.Addr))
					})
				})
			}
		})
	}
}
