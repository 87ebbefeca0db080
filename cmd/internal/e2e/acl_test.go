package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"example.com/fkinspect/kafkax/kafkatest"
)

// The other tests take the rig's word for a user's ACLs, so this one asks Kafka.
func TestRigUserHasExactlyItsACLs(t *testing.T) {
	kafkatest.EachSecured(t, func(t *testing.T, c *kafkatest.SecuredCluster) {
		allowed, denied := c.Topic(t, 1), c.Topic(t, 1)
		user := c.User(t, "Read topic topic.*", kafkatest.ACL("deny Describe topic "+denied), "Describe cluster", "Describe transactional-id *")

		client, err := kgo.NewClient(kgo.SeedBrokers(c.SASL), kgo.SASL(scram.Auth{User: user.Name, Pass: user.Password}.AsSha256Mechanism()))
		require.NoError(t, err)
		defer client.Close()
		topics, err := kadm.NewClient(client).ListTopics(t.Context())
		require.NoError(t, err)
		assert.True(t, topics.Has(allowed))
		assert.False(t, topics.Has(denied))
		reportAs(t, user, "txn")
	})
}
