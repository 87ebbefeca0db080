package e2e

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/watermark"
	"example.com/fkinspect/kafkax/kafkatest"
)

func TestMistypedGroupGivesTheNearestNames(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic, other := c.Topic(t, 1), c.Topic(t, 1)
		group := standAt(t, c, topic, 0)
		for _, command := range []string{"partitions", "watermark"} {
			r := run(t, command, "-b", c.Addr, "--group", group+"s")
			assert.Equal(t, 2, r.exit, r)
			assert.Contains(t, r.stderr, "did you mean "+group)
		}
		r := run(t, "watermark", "-b", c.Addr, "--group", group, "--topic", other)
		assert.Equal(t, 2, r.exit, r)
		assert.Contains(t, r.stderr, "has committed nothing on "+other)
	})
}

func TestDeniedReadsAreGapsAndNeverZeroLag(t *testing.T) {
	kafkatest.EachSecured(t, func(t *testing.T, c *kafkatest.SecuredCluster) {
		topic := c.Topic(t, 1)
		c.ProduceAt(t, topic, 0, ago(10, time.Hour)...)
		group := standAt(t, c.Cluster, topic, 4)
		seeGroup, readTopic := kafkatest.ACL("Describe group "+group), kafkatest.ACL("Read topic "+topic)

		blind := c.User(t, seeGroup, "Describe topic *")
		r := reportAs(t, blind, "partitions", "--group", group)
		assert.Equal(t, 3, r.exit, r)
		assert.Equal(t, []any{int64(6), inspect.AtMost}, []any{*r.Partitions[0].Lag, r.Partitions[0].Exactness})
		assert.Nil(t, r.Partitions[0].LagSeconds)
		r = reportAs(t, blind, "watermark", "--topic", topic)
		assert.Equal(t, 3, r.exit, r)
		assert.Equal(t, watermark.Unknown, r.EventTime[0].State)

		stranger := c.User(t, readTopic)
		assert.Equal(t, []string{"group " + group}, reportAs(t, stranger, "partitions", "--group", group, "--topic", topic).gapScopes(inspect.Denied))
		assert.Equal(t, []string{"group *", "topic *"}, reportAs(t, stranger, "partitions").gapScopes(inspect.Denied))
		r = reportAs(t, stranger, "watermark", "--group", group, "--topic", topic)
		assert.Equal(t, 3, r.exit, r)

		r = reportAs(t, c.User(t, seeGroup, readTopic), "partitions", "--group", group, "--topic", topic, "--observe", "0")
		assert.Contains(t, r.only(t, "partition-lagging").Evidence, inspect.Evidence{Name: "checkpoint interval", Value: "unknown, so keep --max-lag above it"})
		assert.Equal(t, []inspect.Gap{{
			Reason: inspect.Denied, Scope: "topic " + topic,
			Detail: "cannot tell when retention deletes unread records: it needs DescribeConfigs on the topic",
		}}, r.Gaps)
	})
}

// groupApartFrom returns a group that has read a topic of two partitions, and that this broker does not coordinate.
func groupApartFrom(t *testing.T, c *kafkatest.Cluster, broker *kafkatest.Broker, topic string) (group string) {
	t.Helper()
	c.Produce(t, topic, 0, 1)
	kafkatest.Await(t, "a group that another broker coordinates", func() error {
		if group = standAt(t, c, topic, 1, 0); c.Admin.FindGroupCoordinators(t.Context(), group)[group].NodeID == broker.ID {
			return errors.New("not this one")
		}
		return nil
	})
	return group
}

// requireLostPartitionIsUnknown requires that partition 0 is still judged while the leader of partition 1 is lost.
func requireLostPartitionIsUnknown(t *testing.T, c *kafkatest.Cluster, group, topic string) {
	t.Helper()
	r := report(t, c, "partitions", "--group", group, "--timeout", "9s")
	require.Equal(t, 3, r.exit, r)
	assert.Equal(t, []*int64{new(int64(0)), nil}, []*int64{r.Partitions[0].Lag, r.Partitions[1].Lag})

	r = report(t, c, "watermark", "--topic", topic, "--timeout", "9s")
	require.Equal(t, 3, r.exit, r)
	assert.Equal(t, []any{watermark.Unknown, inspect.AtMost}, []any{r.EventTime[1].State, r.Watermark.Exactness})
}
