package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/kafkax/kafkatest"
)

// The other cluster of each pair allows everything. It is a fake, so that the two are
// alone with each other: MirrorMaker's topics from other tests would fill in for hidden ones.
func stagePrimary(t *testing.T, c *kafkatest.Cluster) staged {
	standby := fakeBroker(t)
	return stageCopy(t, c, standby, c, "--target", standby.Addr)
}

func stageStandby(t *testing.T, c *kafkatest.Cluster) staged {
	primary := fakeBroker(t)
	s := stageCopy(t, primary, c, c, "-b", primary.Addr)
	s.names["FILE"] = "" // each user has its own
	return s
}

func fakeBroker(t *testing.T) *kafkatest.Cluster {
	t.Helper()
	fake, err := kfake.NewCluster(kfake.NumBrokers(1))
	require.NoError(t, err)
	t.Cleanup(fake.Close)
	c, err := kafkatest.Attach(fake.ListenAddrs()[0])
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

// stageCopy leaves what MirrorMaker would after six records of ten, with its syncs on the keeper.
func stageCopy(t *testing.T, primary, standby, keeper *kafkatest.Cluster, otherFlags ...string) staged {
	alias, topic, times := kafkatest.Name("east"), primary.Topic(t, 1), ago(10, time.Second)
	copied := alias + "." + topic
	for _, name := range []string{copied, alias + ".checkpoints.internal", "mm2-status." + alias + ".internal", "mm2-offsets." + alias + ".internal"} {
		standby.NamedTopic(t, name, 1)
	}
	keeper.NamedTopic(t, "mm2-offset-syncs."+alias+".internal", 1)
	primary.ProduceAt(t, topic, 0, times...)
	standby.ProduceAt(t, copied, 0, times[:6]...)
	group := standAt(t, primary, topic, 4)
	standby.Commit(t, group, copied, 0, 4)

	s := stagedRead(map[string]string{"A": alias, "T": topic, "G": group}, func(r result) bool {
		return len(r.Gaps) == 0 && r.Failover.Exactness == inspect.Exact && *r.Failover.Lag == 4 && *r.StartOffsets[0].TargetOffset == 4
	})
	s.flags = append(s.flags, otherFlags...)
	return s
}
