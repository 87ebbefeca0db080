package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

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
		assert.Equal(t, []string{"group " + group}, reportAs(t, stranger, "partitions", "--group", group).gapScopes(inspect.Denied))
		assert.Equal(t, []string{"group *"}, reportAs(t, stranger, "partitions").gapScopes(inspect.Denied))
		r = reportAs(t, stranger, "watermark", "--group", group, "--topic", topic)
		assert.Equal(t, 3, r.exit, r)

		r = reportAs(t, c.User(t, seeGroup, readTopic), "partitions", "--group", group, "--observe", "0")
		assert.Contains(t, r.only(t, "partition-lagging").Evidence, inspect.Evidence{Name: "checkpoint interval", Value: "unknown, so keep --max-lag above it"})
		assert.Equal(t, []inspect.Gap{{
			Reason: inspect.Denied, Scope: "topic " + topic,
			Detail: "cannot tell when retention deletes unread records: it needs DescribeConfigs on the topic",
		}}, r.Gaps)
	})
}
