package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/kafkax/kafkatest"
)

func TestHiddenIDsGiveAGapAndNeverAHang(t *testing.T) {
	kafkatest.EachSecured(t, func(t *testing.T, c *kafkatest.SecuredCluster) {
		topic, hungTopic, mine := c.Topic(t, 1), c.Topic(t, 1), kafkatest.Name("mine")
		live := c.Writer(t, kafkatest.Name("secret")).Write(topic, 0, 1)
		hung := c.Writer(t, mine+"-0-1").Hang(hungTopic, 0, 1)
		read, all := kafkatest.ACL("Read topic *"), kafkatest.ACL("Describe transactional-id *")
		deny := kafkatest.ACL("deny Describe transactional-id " + live.ID)

		for name, acls := range map[string][]kafkatest.ACL{
			"only a prefix":            {read, kafkatest.ACL("Describe transactional-id " + mine + "*")},
			"a DENY rule":              {read, all, deny, "Describe cluster"},
			"a DENY rule, ACLs unread": {read, all, deny},
		} {
			t.Run(name, func(t *testing.T) {
				r := reportAs(t, c.User(t, acls...), "txn", "--topic", topic)
				assert.Equal(t, 3, r.exit, r)
				assert.Empty(t, r.Findings)
				assert.NotEmpty(t, r.gapScopes(inspect.Denied))
				assert.Equal(t, map[int64]txn.Verdict{live.ProducerID: txn.Unverified}, r.verdicts())

				r = reportAs(t, c.User(t, acls...), "txn", "--topic", topic, "--topic", hungTopic)
				assert.Equal(t, 1, r.exit, r)
				assert.Equal(t, hung.ID, r.only(t, "txn-hanging").Subject.TransactionalID)
			})
		}

		t.Run("a DENY rule for someone else", func(t *testing.T) {
			r := reportAs(t, c.User(t, read, all, "Describe cluster"), "txn", "--topic", topic)
			assert.Equal(t, 0, r.exit, r)
			assert.Equal(t, map[int64]txn.Verdict{live.ProducerID: txn.Healthy}, r.verdicts())
		})
		t.Run("topics hidden", func(t *testing.T) {
			r := reportAs(t, c.User(t, kafkatest.ACL("Read topic "+topic), all), "txn", "--fail-on", "never", "--observe", "0")
			assert.Equal(t, 3, r.exit, r)
			assert.Contains(t, r.gapScopes(inspect.Denied), "topic *")
		})
		t.Run("topic not readable", func(t *testing.T) {
			r := reportAs(t, c.User(t, "Describe topic *", all), "txn", "--topic", hungTopic)
			assert.Equal(t, 3, r.exit, r)
			assert.Equal(t, []inspect.Gap{{
				Reason: inspect.Denied, Scope: "topic " + hungTopic, Detail: "cannot read open transactions: it needs Read on the topic",
			}}, r.Gaps)
		})
	})
}
