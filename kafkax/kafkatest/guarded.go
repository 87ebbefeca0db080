package kafkatest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

// AtLeast reports whether the release is this one or a later one, such as "3.8".
// A cluster from the environment is taken to be recent.
func (v Version) AtLeast(release string) bool {
	var have, want [2]int
	_, _ = fmt.Sscanf(release, "%d.%d", &want[0], &want[1]) // callers pass a constant
	_, err := fmt.Sscanf(string(v), "%d.%d", &have[0], &have[1])
	return err != nil || slices.Compare(have[:], want[:]) >= 0
}

// StartGuardedPair starts two clusters that only this test uses. Of a secured
// cluster's listeners they have only SASL, for the users that [SecuredCluster.User] makes.
func StartGuardedPair(tb testing.TB, version Version) (pair [2]*SecuredCluster) {
	tb.Helper()
	SkipIfAttached(tb)
	var group errgroup.Group
	for i := range pair {
		c, options := &SecuredCluster{}, Options{}
		if version.AtLeast("3.5") { // the first with SCRAM in KRaft mode
			c.SASL = FreeAddr()
			options = Options{Settings: guardSettings("SCRAM-SHA-256"), Listeners: []Listener{{"SASL", "SASL_PLAINTEXT", c.SASL, c.SASL}}}
		}
		pair[i] = c
		group.Go(func() (err error) {
			if c.Cluster, err = Launch(version, options); err == nil {
				tb.Cleanup(c.Close)
			}
			return err
		})
	}
	require.NoError(tb, group.Wait())
	return pair
}

// Guarded reports whether the cluster has users and ACLs.
func (c *SecuredCluster) Guarded() bool { return c.SASL != "" }

// guardSettings deny whatever no ACL allows, except on the plain listener.
func guardSettings(mechanisms string) map[string]string {
	return map[string]string{
		"authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
		"super.users":           "User:ANONYMOUS;User:flink;User:CN=client",
		"num.network.threads":   "1",

		"listener.name.sasl.sasl.enabled.mechanisms":        mechanisms,
		"listener.name.sasl.scram-sha-256.sasl.jaas.config": scramLogin,
	}
}

const scramLogin = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
