package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/fkinspect/kafkax/kafkatest"
)

func TestEachFailureToConnectNamesItsStep(t *testing.T) {
	kafkatest.EachSecured(t, func(t *testing.T, c *kafkatest.SecuredCluster) {
		const (
			keyJKS     = overTLS + "ssl.keystore.location=@stores/keytool.jks\n"
			keyFile    = overTLS + "ssl.keystore.location=@stores/"
			wrongLogin = "sasl.jaas.config=" + scramModule + `username="flink" password="hunter2";` + "\n"
		)
		for name, test := range map[string]struct{ addr, properties, want string }{
			// No resolver is asked about a name with an empty label.
			"unknown host":        {"broker..invalid:9092", "", "cannot connect to broker..invalid:9092: DNS: no such host"},
			"not an address":      {"localhost:port", "", "this is not an address"},
			"closed port":         {kafkatest.FreeAddr(), "", "TCP: connection refused"},
			"advertised listener": {c.Misadvertised, "", "no broker that it advertises can be reached\n  advertised listener 127.0.0.1:"},

			"TLS to a plain listener": {c.Addr, overTLS, "TLS: the listener hung up on the handshake, so it probably does not use TLS"},
			"plain to a TLS listener": {c.TLS, "", "TLS: the listener requires TLS"},
			"SASL without its TLS":    {c.SASLOverTLS, "security.protocol=SASL_PLAINTEXT\n" + plainLogin, "TLS: the listener requires TLS"},
			"no trust store":          {c.TLS, "security.protocol=SSL", "TLS: the certificate is from an unknown authority, CN=Test CA"},
			"unknown CA, any host name": {
				c.TLS, overTLS + "ssl.truststore.location=@stores/other-ca.crt\nssl.endpoint.identification.algorithm=",
				"TLS: the certificate is from an unknown authority",
			},
			"wrong host name":         {byIP(c.MutualTLS), overTLS, "TLS: the certificate is for the host name localhost, not 127.0.0.1"},
			"wrong common name":       {byIP(c.TLS), overTLS, "TLS: the certificate is for the host name localhost, not 127.0.0.1"},
			"no common cipher suite":  {c.TLS, overTLS + "ssl.cipher.suites=TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", "TLS: the handshake failed"},
			"no client certificate":   {c.MutualTLS, overTLS, "TLS: the broker requires a client certificate"},
			"the same, under TLS 1.2": {c.MutualTLS, overTLS + "ssl.protocol=TLSv1.2", "TLS: the broker requires a client certificate"},
			"client of another CA":    {c.MutualTLS, keyFile + "stranger.pem", "TLS: the broker trusts the issuer of no certificate in the key store"},
			"client refused":          {c.MutualTLS, keyFile + "server-only.pem", "TLS: the broker refused the client certificate"},

			"wrong JKS password":    {c.MutualTLS, keyJKS + "ssl.keystore.password=hunter2", "keytool.jks: ssl.keystore.password is wrong"},
			"wrong key password":    {c.MutualTLS, keyJKS + "ssl.keystore.password=@jks\nssl.key.password=hunter2", "ssl.key.password is wrong"},
			"wrong PKCS12 password": {c.MutualTLS, keyFile + "openssl.p12\nssl.keystore.password=hunter2", "ssl.keystore.password is wrong"},
			"wrong PEM password":    {c.MutualTLS, keyFile + "client-3des.pem\nssl.key.password=hunter2", "ssl.key.password is wrong"},
			"wrong PBES2 password":  {c.MutualTLS, keyFile + "client-aes.pem\nssl.key.password=hunter2", "ssl.key.password is wrong"},
			"wrong trust password": {
				c.TLS, overTLS + "ssl.truststore.location=@stores/trust.jks\nssl.truststore.password=hunter2",
				"cannot set up TLS: ssl.truststore.location " + c.Stores.Path("trust.jks") + ": ssl.truststore.password is wrong",
			},
			"trust store as key store": {c.MutualTLS, keyFile + "trust.p12\nssl.keystore.password=@p12", "holds no private key"},
			"nothing marked trusted":   {c.TLS, overTLS + "ssl.truststore.location=@stores/unmarked.p12\nssl.truststore.password=@p12", "no certificate marked as trusted"},

			"no login":           {c.SASL, "", "SASL: the listener requires a login; it offers GSSAPI, SCRAM-SHA-256"},
			"no login, over TLS": {c.SASLOverTLS, overTLS, "it offers OAUTHBEARER, PLAIN, SCRAM-SHA-256, SCRAM-SHA-512\n  Set security.protocol to SASL_SSL"},
			"needless login":     {c.TLS, saslTLS + plainLogin, "SASL: the listener does not use SASL"},
			"mechanism not offered": {
				c.SASL, "security.protocol=SASL_PLAINTEXT\n" + plainLogin, "SASL: the listener does not offer PLAIN; it offers GSSAPI, SCRAM-SHA-256",
			},
			"wrong PLAIN password": {c.SASLOverTLS, saslTLS + wrongLogin + "sasl.mechanism=PLAIN", "SASL: the broker refused the PLAIN credentials"},
			"wrong SCRAM password": {c.SASLOverTLS, saslTLS + wrongLogin + "sasl.mechanism=SCRAM-SHA-512", "SASL: the broker refused the SCRAM-SHA-512 credentials"},
			"UTF-8 without a mark": {c.SASLOverTLS, saslTLS + strings.Replace(plainLogin, "secret", "sécret", 1), "seems to be saved as UTF-8"},
			"wrong client secret":  {c.SASLOverTLS, oauthLogin + `clientSecret="hunter2";`, "it answered HTTP 401 invalid_client"},
			"token for another audience": {
				c.SASLOverTLS, oauthLogin + `scope="mail" clientSecret="` + kafkatest.OAuthSecret + `";`, "SASL: the broker refused the OAUTHBEARER credentials",
			},
			"principal not in keytab": {c.SASL, strings.Replace(keytabLogin, "flink@", "spark@", 1), "has no key for spark@EXAMPLE.COM"},
			"unknown service":         {c.SASL, keytabLogin + "sasl.kerberos.service.name=hdfs", "KDC_ERR_S_PRINCIPAL_UNKNOWN"},
		} {
			t.Run(name, func(t *testing.T) {
				r := run(t, "txn", "--verbose", "-b", test.addr, "--command-config", clientFile(t, c, test.properties))
				assert.Equal(t, 2, r.exit)
				assert.Empty(t, r.stdout)
				_, message, _ := strings.Cut(r.stderr, "fkinspect: ")
				assert.Contains(t, message, test.want)
				assert.Less(t, r.took, 5*time.Second)
				assertNoSecret(t, r, "hunter2")
				t.Log(r.took.Round(time.Millisecond), message)
			})
		}
	})
}

func TestABrokenPropertyOnTheCommandLineIsNotQuoted(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"-X", "hunter2"}, {"-X", "ssl.key.password", "hunter2"}, {"-X", "ssl.key.password: hunter2="}} {
		r := run(t, append([]string{"txn"}, args...)...)
		assert.Equal(t, 2, r.exit)
		assert.Contains(t, r.stderr, "key=value")
		assertNoSecret(t, r, "hunter2")
	}
	assert.Equal(t, "fkinspect: unknown flag: -X; see 'fkinspect kb list --help'\n", run(t, "kb", "list", "-Xssl.key.password=hunter2").stderr)
}
