package bench

import (
	"os/exec"
	"testing"
)

// BenchmarkBesideKcl has a peer in Go, which pays for no JVM. It lists and subtracts, and judges nothing.
func BenchmarkBesideKcl(b *testing.B) {
	if _, err := exec.LookPath("kcl"); err != nil {
		b.Skip("needs github.com/twmb/kcl on the PATH")
	}
	c := largeCluster(b)
	kcl := func(expect string, args ...string) job {
		return job{commands: [][]string{append([]string{"kcl", "--no-config-file", "-B", c.Addr}, args...)}, expect: expect}
	}
	eachGateRow(b, c, func(b *testing.B, ours job) { compare(b, ours, kcl(prefixName(7), "txn", "list")) })

	commitBehind(b, c, "caught-up", 0)
	b.Run("partitions", func(b *testing.B) {
		compare(b, fkinspect(b, "lag 0 on 10,000 partitions", "partitions", "-b", c.Addr, "--group", "caught-up"),
			kcl(topicName(topics-1), "group", "describe", "caught-up"))
	})
}
