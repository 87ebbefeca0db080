package e2e

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"

	"example.com/fkinspect/inspect/plan"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/kafkax/kafkatest"
)

const (
	kafkaSecurity = "org.apache.kafka.common.security."
	plainModule   = kafkaSecurity + "plain.PlainLoginModule required "
	scramModule   = kafkaSecurity + "scram.ScramLoginModule required "
	krb5Module    = "com.sun.security.auth.module.Krb5LoginModule required "
)

// Properties that several tests build on. clientFile fills in the names that begin with @.
const (
	trustPEM   = "ssl.truststore.type=PEM\nssl.truststore.location=@stores/ca.crt\n"
	overTLS    = "security.protocol=SSL\n" + trustPEM
	saslTLS    = "security.protocol=SASL_SSL\n" + trustPEM
	plainLogin = "sasl.mechanism=PLAIN\nsasl.jaas.config=" + plainModule + `username="flink" password="` + kafkatest.PlainPassword + "\";\n"
	oauthLogin = saslTLS + "sasl.mechanism=OAUTHBEARER\nsasl.oauthbearer.token.endpoint.url=@tokens\n" +
		"sasl.login.callback.handler.class=" + kafkaSecurity + "oauthbearer.OAuthBearerLoginCallbackHandler\n" +
		"sasl.jaas.config=" + kafkaSecurity + `oauthbearer.OAuthBearerLoginModule required clientId="flink" `
	kerberosLogin = "security.protocol=SASL_PLAINTEXT\nsasl.kerberos.service.name=kafka\nsasl.jaas.config=" + krb5Module
	keytabLogin   = kerberosLogin + `useKeyTab=true keyTab="@kdc/flink.keytab" principal="flink@EXAMPLE.COM";` + "\n"
)

func clientFile(t *testing.T, c *kafkatest.SecuredCluster, properties string) string {
	t.Helper()
	return writeFile(t, "client.properties", "%s", strings.NewReplacer(
		"@stores", string(c.Stores), "@kdc", c.KDC.Path(""), "@tokens", c.Issuer.TokenURL(),
		"@jks", strings.ReplaceAll(kafkatest.JKSPassword, "é", `\u00e9`), "@p12", kafkatest.PKCS12Password, "@key", kafkatest.KeyPassword,
	).Replace(properties))
}

func assertNoSecret(t *testing.T, r result, more ...string) {
	t.Helper()
	const tokenStart = "eyJ"
	for _, secret := range append(more, "st0re", kafkatest.KeyPassword, kafkatest.PlainPassword, "0auth", tokenStart, "PRIVATE KEY") {
		assert.NotContains(t, r.String(), secret)
	}
}

// A connection is a properties file and the listener that it is for.
type connection struct{ addr, properties string }

// assertConnects runs txn with each connection, and requires that it sees an
// open transaction. It returns the address for each file that it wrote.
func assertConnects(t *testing.T, c *kafkatest.SecuredCluster, connections map[string]connection) map[string]string {
	t.Helper()
	topic := c.Topic(t, 1)
	open := c.Writer(t, kafkatest.Name("open")).Write(topic, 0, 1)
	files := map[string]string{}
	for name, connection := range connections {
		file := clientFile(t, c, connection.properties)
		files[file] = connection.addr
		t.Run(name, func(t *testing.T) {
			r := run(t, "txn", "--topic", topic, "-b", connection.addr, "--command-config", file, "--verbose", "-o", "json")
			require.Equal(t, 0, r.exit, r)
			r.decode(t)
			assert.Equal(t, map[int64]txn.Verdict{open.ProducerID: txn.Healthy}, r.verdicts())
			assert.Contains(t, r.stderr, "type=DescribeProducers")
			assertNoSecret(t, r)
		})
	}
	return files
}

// inline writes a PEM file as a property's continuation lines, each with this ending.
func inline(t *testing.T, c *kafkatest.SecuredCluster, name, ending string) string {
	t.Helper()
	content, err := os.ReadFile(c.Stores.Path(name))
	require.NoError(t, err)
	return strings.ReplaceAll(strings.TrimSpace(string(content)), "\n", ending+"\\\n  ") + "\n"
}

func TestConnectsWithTheFilesThatJavaConnectsWith(t *testing.T) {
	kafkatest.EachSecured(t, func(t *testing.T, c *kafkatest.SecuredCluster) {
		user := c.User(t, "Read topic *", "Describe transactional-id *")
		c.SetPassword(t, user.Name, `a b"c'd;e=f\g$h${i}é#`, kadm.ScramSha512)
		login := func(mechanism, password string) string {
			return fmt.Sprintf("sasl.mechanism=%s\nsasl.jaas.config=%susername='%s' password=%s;\n", mechanism, scramModule, user.Name, password)
		}
		const double, single = `"a b\\"c'd;e=f\\\\g$h${i}\u00e9#"`, `'a b"c\\'d;e=f\\\\g$h${i}` + "\xe9#'"
		secrets := clientFile(t, c, "password="+kafkatest.PlainPassword)
		const (
			trustJKS = "security.protocol=SSL\nssl.truststore.location=@stores/trust.jks\n"
			keyJKS   = "ssl.keystore.location=@stores/keytool.jks\nssl.keystore.password=@jks\nssl.key.password=@key\n"
			keyP12   = overTLS + "ssl.keystore.password=@p12\nssl.keystore.location=@stores/"
			keyPEM   = overTLS + "ssl.keystore.type=PEM\nssl.keystore.location=@stores/"
		)

		c.RequireJavaConnects(t, assertConnects(t, c, map[string]connection{
			"PLAINTEXT among other keys": {c.Addr, "security.protocol=plaintext\nkey.serializer=x.Y\nssl.truststore.location=/nowhere\n"},

			"trust PEM":                  {c.TLS, overTLS},
			"trust inline PEM":           {c.TLS, "security.protocol=ssl\nssl.truststore.type=PEM\nssl.truststore.certificates=" + inline(t, c, "ca.crt", " ")},
			"trust JKS":                  {c.TLS, trustJKS + "ssl.truststore.password=@jks"},
			"trust JKS without password": {c.TLS, trustJKS},
			"trust PKCS12":               {c.TLS, "security.protocol=SSL\nssl.truststore.type=PKCS12\nssl.truststore.location=@stores/trust.p12\nssl.truststore.password=@p12"},
			"any host name":              {byIP(c.TLS), overTLS + "ssl.endpoint.identification.algorithm="},
			"TLS 1.2 and one suite":      {c.TLS, overTLS + "ssl.enabled.protocols=TLSv1.2,TLSv1.1\nssl.cipher.suites=TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384"},

			"key JKS":                {c.MutualTLS, trustJKS + keyJKS},
			"key JKS, TLS 1.2":       {c.MutualTLS, trustJKS + keyJKS + "ssl.protocol=TLSv1.2"},
			"key PKCS12 by openssl":  {c.MutualTLS, keyP12 + "openssl.p12\nssl.keystore.type=PKCS12"},
			"key PKCS12, old cipher": {c.MutualTLS, keyP12 + "openssl-3des.p12"},
			"one PKCS12 by keytool for both, typed JKS": {c.MutualTLS, keyP12 + "keytool.p12\nssl.keystore.type=JKS\n" +
				"ssl.truststore.type=JKS\nssl.truststore.location=@stores/keytool.p12\nssl.truststore.password=@p12"},
			"key PEM":           {c.MutualTLS, keyPEM + "client.pem"},
			"key PEM encrypted": {c.MutualTLS, keyPEM + "client-3des.pem\nssl.key.password=@key"},
			"key inline PEM": {c.MutualTLS, overTLS + "ssl.keystore.type=PEM\nssl.keystore.key=" + inline(t, c, "client.key", " ") +
				"ssl.keystore.certificate.chain=" + inline(t, c, "chain.crt", `\n`)},

			"PLAIN":                        {"SASL_SSL://" + c.SASLOverTLS, saslTLS + plainLogin},
			"SCRAM-SHA-256":                {c.SASL, "security.protocol=Sasl_Plaintext\n" + login("SCRAM-SHA-256", `"`+user.Password+`"`)},
			"SCRAM-SHA-512, double quotes": {c.SASLOverTLS, saslTLS + login("SCRAM-SHA-512", double)},
			"SCRAM-SHA-512, single quotes": {c.SASLOverTLS, saslTLS + login("SCRAM-SHA-512", single)},
			"OAUTHBEARER":                  {c.SASLOverTLS, oauthLogin + `scope="kafka" clientSecret="` + kafkatest.OAuthSecret + `";`},
			"GSSAPI keytab":                {c.SASL, keytabLogin + "sasl.mechanism=GSSAPI"},
			"GSSAPI ticket cache":          {c.SASL, kerberosLogin + `useTicketCache=true ticketCache="@kdc/flink.cache";`},

			"CRLF, colons, spaces and continuation lines": {c.SASLOverTLS, strings.ReplaceAll(
				"! comment\n  security.protocol : SASL_SSL  \n"+trustPEM+"sasl.mechanism PLAIN\t\nsasl.jaas.config: "+plainModule+
					"\\\n  username = \"flink\" /* comment */ \\\n  password='"+kafkatest.PlainPassword+"' ; \n", "\n", "\r\n")},
			"a file placeholder": {c.SASLOverTLS, saslTLS + "config.providers=vault\n" +
				"config.providers.vault.class=org.apache.kafka.common.config.provider.FileConfigProvider\n" +
				strings.Replace(plainLogin, kafkatest.PlainPassword, "${vault:"+secrets+":password}", 1)},
		}))

		// Kafka's tools on Java 17 take none of these, though Flink takes some.
		assertConnects(t, c, map[string]connection{
			"key PEM, PBES2":    {c.MutualTLS, keyPEM + "client-aes.pem\nssl.key.password=@key"},
			"key PEM, SEC 1":    {c.MutualTLS, keyPEM + "client-sec1.pem"},
			"UTF-8 with a mark": {c.SASLOverTLS, "\ufeff" + saslTLS + login("SCRAM-SHA-512", strings.Replace(double, `\u00e9`, "é", 1))},
			"Flink SQL": {c.SASLOverTLS, strings.NewReplacer("\n", "\nproperties.", "=org.", "=org.apache.flink.kafka.shaded.org.").
				Replace("connector=kafka\n" + saslTLS + plainLogin + "group.id=billing")},
		})
	})
}

func byIP(addr string) string { return strings.Replace(addr, "localhost", "127.0.0.1", 1) }

func TestPropertiesCannotMakeUsWrite(t *testing.T) {
	kafkatest.EachSecured(t, func(t *testing.T, c *kafkatest.SecuredCluster) {
		topic, absent, group := c.Topic(t, 1), kafkatest.Name("absent"), kafkatest.Name("group")
		job := c.Writer(t, kafkatest.Name("job")).Write(topic, 0, 1)
		file := clientFile(t, c, fmt.Sprintf("bootstrap.servers=%s\ntransactional.id=%s\ngroup.id=%s\nallow.auto.create.topics=true\n%s",
			c.SASLOverTLS, job.ID, group, saslTLS+plainLogin))

		r := run(t, "txn", "--command-config", file, "--topic", topic)
		assert.Equal(t, 0, r.exit, r)
		assert.Contains(t, run(t, "txn", "--command-config", file, "--topic", absent).stderr, "there is no topic")

		job.Commit() // it would have been fenced
		topics, err := c.Admin.ListTopics(t.Context())
		require.NoError(t, err)
		assert.False(t, topics.Has(absent))
		groups, err := c.Admin.ListGroups(t.Context())
		require.NoError(t, err)
		assert.NotContains(t, groups, group)
	})
}

// abort connects to plan, and again to write.
func TestPropertiesFromAPipeServeTheWholeRun(t *testing.T) {
	kafkatest.EachSecured(t, func(t *testing.T, c *kafkatest.SecuredCluster) {
		topic := c.Topic(t, 1)
		c.Writer(t, kafkatest.Name("hung")).Hang(topic, 0, 1)
		content, err := os.ReadFile(clientFile(t, c, saslTLS+plainLogin))
		require.NoError(t, err)
		pipe, source, err := os.Pipe()
		require.NoError(t, err)
		defer pipe.Close()
		_, err = source.Write(content)
		require.NoError(t, errors.Join(err, source.Close()))

		write(t, c.SASLOverTLS, "abort", "--topic", topic, "--partition", "0", "--yes", "--command-config", fmt.Sprint("/dev/fd/", pipe.Fd())).
			requireAll(t, 1, plan.Done)
	})
}

func TestNextCommandConnectsButHoldsNoSecret(t *testing.T) {
	kafkatest.EachSecured(t, func(t *testing.T, c *kafkatest.SecuredCluster) {
		topic := c.Topic(t, 1)
		c.Writer(t, kafkatest.Name("hung")).Hang(topic, 0, 1)
		file := clientFile(t, c, saslTLS)
		r := run(t, "txn", "--topic", topic, "-o", "json", "-b", c.SASLOverTLS, "--command-config", file, "-X", "sasl.mechanism=PLAIN",
			"-X", "sasl.jaas.config="+plainModule+"username=flink password="+kafkatest.PlainPassword+";", "-X", "basic.auth.user.info=a:hunter2")
		r.decode(t)
		assertNoSecret(t, r, "hunter2")
		assert.Contains(t, r.only(t, "txn-hanging").NextCommand,
			"-b "+c.SASLOverTLS+" --command-config "+file+` -X 'sasl.mechanism=PLAIN' -X 'sasl.jaas.config=${env:SASL_JAAS_CONFIG}'`)
	})
}
