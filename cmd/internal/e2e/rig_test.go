package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/kafkax/kafkatest"
)

// The other tests take the rig's word for what it staged, so this one asks Kafka.
func TestStagedHangPinsThePartitionBehindTheCoordinatorsBack(t *testing.T) {
	kafkatest.EachShared(t, func(t *testing.T, c *kafkatest.Cluster) {
		topic := c.Topic(t, 1)
		c.Writer(t, kafkatest.Name("healthy")).Write(topic, 0, 2).Commit()
		hung := c.Writer(t, kafkatest.Name("hung")).Hang(topic, 0, 3)

		stable, err := c.Admin.ListCommittedOffsets(t.Context(), topic)
		require.NoError(t, err)
		assert.EqualValues(t, 3, stable[topic][0].Offset, "two records and their marker")
		assert.Equal(t, "Empty", c.Describe(t, hung.ID).State)
	})
}
