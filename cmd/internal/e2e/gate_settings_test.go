package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/kafkax/kafkatest"
)

func TestGateMatchesThePrefixExactly(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic, stem := c.Topic(t, 1), kafkatest.Name("orders")
		used := []string{stem + "-prod-eu", stem + "-1", stem + "-", stem + "-(é|.*"}
		for _, prefix := range used {
			c.Writer(t, prefix+"-0-1").Write(topic, 0, 1)
		}
		gate := func(flags ...string) result {
			return report(t, c, append([]string{"txn", "--observe", "0", "--prefix"}, flags...)...)
		}
		for _, prefix := range used {
			assert.Equal(t, 1, gate(prefix).requireRefusal(t, "prefix-in-use (suspected)").Prefixes[0].IDs, prefix)
		}
		assert.Len(t, gate(stem+"-prod").requireDeploy(t).of("prefix-nested"), 2, "one shorter and one longer")
		assert.Len(t, gate(stem).requireDeploy(t).of("prefix-nested"), len(used))
		gate(stem+"-prod", "--naming", "pooling").requireRefusal(t, "prefix-nested (confirmed)")

		c.Writer(t, stem+"-0-0")
		gate(stem+"-prod").requireRefusal(t, "prefix-nested (confirmed)")
	})
}

func TestGateChecksTheTimeoutAgainstTheBrokersOwnLimit(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		gate := func(flags ...string) result {
			return report(t, c, append([]string{"txn", "--prefix", kafkatest.Name("new")}, flags...)...)
		}
		assert.Empty(t, gate("--transaction-timeout", "15m").requireDeploy(t).Findings)
		gate("--transaction-timeout", "15m1s").requireRefusal(t, "timeout-over-limit (confirmed)")
		assert.Equal(t, inspect.Info, gate().requireDeploy(t).only(t, "timeout-over-limit").Severity)
	})
}

func TestGateTellsATimeoutFromADeliberateAbort(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic, prefix := c.Topic(t, 2), kafkatest.Name("orders")
		c.Writer(t, prefix+"-0-1").Write(topic, 0, 1).Abort()
		late := c.WriterWithTimeout(t, prefix+"-1-1", 5*time.Second).Write(topic, 1, 1).AwaitState("CompleteAbort")

		r := report(t, c, "txn", "--prefix", prefix, "--topic", topic, "--observe", "0")
		require.Len(t, r.of("txn-timed-out"), 1, r)
		assert.Equal(t, late.ID, r.of("txn-timed-out")[0].Subject.TransactionalID)
	})
}

func TestGateNeedsCredentialsOnlyForThePrefix(t *testing.T) {
	kafkatest.EachSecured(t, func(t *testing.T, c *kafkatest.SecuredCluster) {
		topic, used, unused := c.Topic(t, 1), kafkatest.Name("used"), kafkatest.Name("unused")
		c.Writer(t, used+"-0-1").Write(topic, 0, 1)
		scoped := c.User(t, kafkatest.ACL("Describe transactional-id "+used+"-*"), kafkatest.ACL("Describe transactional-id "+unused+"*"),
			kafkatest.ACL("Write topic "+topic))

		reportAs(t, scoped, "txn", "--prefix", unused).requireDeploy(t)
		assert.Empty(t, reportAs(t, scoped, "txn", "--prefix", used, "--observe", "1s").requireRefusal(t, "prefix-in-use (suspected)").Gaps)
		reportAs(t, scoped, "txn", "--prefix", used, "--upgrade").requireDeploy(t)

		for _, flags := range [][]string{nil, {"--upgrade"}} {
			hidden := reportAs(t, c.User(t, "Read topic *"), append([]string{"txn", "--prefix", used}, flags...)...)
			assert.Equal(t, 3, hidden.exit, hidden)
			assert.Equal(t, []string{"prefix " + used}, hidden.gapScopes(inspect.Denied))
			assert.Regexp(t, "^Do not deploy", hidden.Conclusion)
		}
	})
}

func TestIDsListsEachPrefix(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic, prefix := c.Topic(t, 1), kafkatest.Name("orders")
		for subtask := range 3 {
			for n := 1; n <= 40; n++ {
				c.Writer(t, fmt.Sprint(prefix, "-", subtask, "-", n))
			}
		}
		r := report(t, c, "txn", "--ids", "--topic", topic, "--observe", "0")
		i := slices.IndexFunc(r.Prefixes, func(row txn.PrefixRow) bool { return row.Prefix == prefix })
		require.GreaterOrEqual(t, i, 0, r)
		assert.Equal(t, txn.PrefixRow{Prefix: prefix, IDs: 120, Naming: txn.Incrementing, Parallelism: new(int32(3))}, r.Prefixes[i])
	})
}
