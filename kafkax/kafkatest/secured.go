package kafkatest

import (
	"context"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// PlainPassword is the password of the user flink for SASL PLAIN.
const PlainPassword = "pla1n-secret"

// A SecuredCluster is a one-broker cluster that denies whatever no ACL allows.
// Its Addr is a plain listener on which everyone is a super user, so the rig
// stages faults on it as on any other cluster. The principals flink and
// CN=client are super users too.
type SecuredCluster struct {
	*Cluster
	// The addresses of its other listeners, at localhost.
	SASL          string // SASL_PLAINTEXT, with SCRAM-SHA-256 and GSSAPI
	SASLOverTLS   string // SASL_SSL, with PLAIN, both SCRAMs and OAUTHBEARER
	TLS           string // SSL, with the host name only in the certificate's common name
	MutualTLS     string // SSL, with a client certificate required
	Misadvertised string // PLAINTEXT, advertising a port that is closed

	Stores Stores
	Issuer *Issuer
	KDC    *KDC
}

// Secured returns the secured cluster of this version that tests share.
func Secured(tb testing.TB, version Version) *SecuredCluster {
	tb.Helper()
	SkipIfAttached(tb)
	c := &SecuredCluster{Stores: SharedStores(tb), Issuer: Share(tb, "the token issuer", launchIssuer), KDC: sharedKDC(tb)}
	return Share(tb, "secured kafka "+string(version), func() (_ *SecuredCluster, err error) {
		listen := func(named *string, name, protocol string) Listener {
			addr := FreeAddr()
			*named = strings.Replace(addr, "127.0.0.1", "localhost", 1)
			return Listener{name, protocol, addr, *named}
		}
		misadvertised := listen(&c.Misadvertised, "MISADVERTISED", "PLAINTEXT")
		misadvertised.Advertised = FreeAddr()
		c.Cluster, err = Launch(version, Options{Settings: c.settings(), JVM: c.jvm(), Listeners: []Listener{
			listen(&c.SASL, "SASL", "SASL_PLAINTEXT"), listen(&c.SASLOverTLS, "BOTH", "SASL_SSL"),
			listen(&c.TLS, "TLS", "SSL"), listen(&c.MutualTLS, "MUTUAL", "SSL"), misadvertised,
		}})
		return c, err
	})
}

// EachSecured runs the test on the secured cluster of every version, in parallel.
func EachSecured(t *testing.T, test func(*testing.T, *SecuredCluster)) {
	t.Helper()
	EachVersion(t, func(t *testing.T, version Version) { test(t, Secured(t, version)) })
}

func (c *SecuredCluster) settings() map[string]string {
	const security = "org.apache.kafka.common.security."
	settings := guardSettings("SCRAM-SHA-256,GSSAPI")
	maps.Copy(settings, map[string]string{
		"ssl.keystore.type":       "PEM",
		"ssl.keystore.location":   c.Stores.Path("broker.pem"),
		"ssl.truststore.type":     "PEM",
		"ssl.truststore.location": c.Stores.Path("ca.crt"),

		"listener.name.tls.ssl.keystore.location": c.Stores.Path("broker-cn.pem"),
		"listener.name.mutual.ssl.client.auth":    "required",

		"sasl.kerberos.service.name": "kafka",
		"listener.name.sasl.gssapi.sasl.jaas.config": fmt.Sprintf(`com.sun.security.auth.module.Krb5LoginModule required `+
			`useKeyTab=true storeKey=true isInitiator=false keyTab=%q principal="kafka/localhost@EXAMPLE.COM";`, c.KDC.Path("broker.keytab")),

		"listener.name.both.sasl.enabled.mechanisms":        "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
		"listener.name.both.plain.sasl.jaas.config":         fmt.Sprintf(security+"plain.PlainLoginModule required user_flink=%q;", PlainPassword),
		"listener.name.both.scram-sha-256.sasl.jaas.config": scramLogin,
		"listener.name.both.scram-sha-512.sasl.jaas.config": scramLogin,
		"listener.name.both.oauthbearer.sasl.jaas.config":   security + "oauthbearer.OAuthBearerLoginModule required;",

		"listener.name.both.oauthbearer.sasl.server.callback.handler.class": security + "oauthbearer.OAuthBearerValidatorCallbackHandler",
		"sasl.oauthbearer.jwks.endpoint.url":                                c.Issuer.keysURL(),
		"sasl.oauthbearer.expected.audience":                                "kafka",
		"sasl.oauthbearer.expected.issuer":                                  c.Issuer.URL,
	})
	return settings
}

// jvm returns the options that brokers and Java clients need to use the KDC and the issuer.
func (c *SecuredCluster) jvm() []string {
	return []string{
		"-Djava.security.krb5.conf=" + c.KDC.Path("krb5.conf"),
		"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=" + c.Issuer.keysURL() + "," + c.Issuer.TokenURL(),
	}
}

// RequireJavaConnects requires that Kafka's own tool connects with each properties file to its address.
func (c *SecuredCluster) RequireJavaConnects(tb testing.TB, addrByFile map[string]string) {
	tb.Helper()
	classpath, err := KafkaClasspath(c.Version)
	require.NoError(tb, err)
	args := append(c.jvm(), "-Dorg.slf4j.simpleLogger.defaultLogLevel=error", Testdata("kafka", "EachConfig.java"))
	for file, addr := range addrByFile {
		args = append(args, addr, file)
	}
	ctx, cancel := context.WithTimeout(tb.Context(), patience)
	defer cancel()
	out, err := Java(ctx, classpath, args...).CombinedOutput()
	require.NoError(tb, err, "%s", out)
	for file := range addrByFile {
		content, _ := os.ReadFile(file) // only for the message
		require.Contains(tb, string(out), file+" exit 0", "Java fails with:\n%s", content)
	}
}
