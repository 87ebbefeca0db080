package kafkatest

import "testing"

// A SecuredCluster is a one-broker cluster that denies whatever no ACL allows.
// Its Addr is a plain listener on which everyone is a super user, so the rig
// stages faults on it as on any other cluster.
type SecuredCluster struct {
	*Cluster
	SASL string // the address of its SASL_PLAINTEXT listener
}

// Secured returns the secured cluster of this version that tests share.
func Secured(tb testing.TB, version Version) *SecuredCluster {
	tb.Helper()
	SkipIfAttached(tb)
	return Share(tb, "secured kafka "+string(version), func() (c *SecuredCluster, err error) {
		c = &SecuredCluster{SASL: FreeAddr()}
		const scram = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
		c.Cluster, err = Launch(version, Options{
			Listeners: []Listener{{"SASL", "SASL_PLAINTEXT", c.SASL, c.SASL}},
			Settings: map[string]string{
				"authorizer.class.name":   "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
				"super.users":             "User:ANONYMOUS",
				"sasl.enabled.mechanisms": "SCRAM-SHA-256",

				"listener.name.sasl.scram-sha-256.sasl.jaas.config": scram,
			},
		})
		return c, err
	})
}

// EachSecured runs the test on the secured cluster of every version, in parallel.
func EachSecured(t *testing.T, test func(*testing.T, *SecuredCluster)) {
	t.Helper()
	EachVersion(t, func(t *testing.T, version Version) { test(t, Secured(t, version)) })
}
