package kafkax

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/kafkax/kafkatest"
)

func TestMain(m *testing.M) { kafkatest.Main(m) }

func TestAWrongLocalClockIsCorrectedByTheBrokers(t *testing.T) {
	c := kafkatest.Shared(t, kafkatest.Kafka3) // the older has the same filter
	topic := c.Topic(t, 1)
	quiet, busy := c.Writer(t, kafkatest.Name("quiet")).Write(topic, 0, 1).ID, kafkatest.Name("busy")
	c.Busy(t, kafkatest.Load{ID: busy, Topic: topic, Partitions: 1, Every: 5 * time.Millisecond})

	cluster, err := Connect(t.Context(), Config{Seeds: strings.Split(c.Addr, ","), Patience: time.Minute})
	require.NoError(t, err)
	defer cluster.Close()
	layout, err := cluster.Layout(t.Context(), nil)
	require.NoError(t, err)

	for _, id := range []string{quiet, busy} {
		for _, wrongBy := range []time.Duration{0, 10 * time.Minute, -10 * time.Minute, 9 * time.Hour} {
			entries := map[string]txn.Entry{}
			layout.describe(t.Context(), []string{id}, entries, &gapLog{})
			correction, known := layout.coordinatorClock(t.Context(), entries, func() time.Time { return time.Now().Add(wrongBy) })
			assert.True(t, known)
			assert.InDelta(t, -wrongBy.Seconds(), correction.Seconds(), 10, "%s, wrong by %s", id, wrongBy)
		}
	}
}
