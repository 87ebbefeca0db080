package clientconfig

import (
	"crypto/tls"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"example.com/fkinspect/kafkax/kafkatest"
)

func TestMain(m *testing.M) { kafkatest.Main(m) }

const (
	plainHead = "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\n"
	plainJAAS = "sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required "
	plainFile = plainHead + plainJAAS + "username=flink password="
)

func write(tb testing.TB, content string) string {
	tb.Helper()
	file := filepath.Join(tb.TempDir(), "client.properties")
	require.NoError(tb, os.WriteFile(file, []byte(content), 0o600))
	return file
}

// firstMessage returns what a broker would get.
func firstMessage(t *testing.T, config *Config, addr string) string {
	t.Helper()
	_, message, err := config.SASL.Authenticate(t.Context(), addr)
	require.NoError(t, err)
	return string(message)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Setenv("TEST_PASSWORD", "from env")
	secrets := write(t, "pw = fröm file\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plainFile + `"é";`)
	require.NoError(t, err)
	continued := plainHead + plainJAAS + "\\\n  username=\"flink\" \\\n\tpassword=\"p\";\n"

	for name, test := range map[string]struct{ file, password string }{
		"continuation lines":           {continued, "p"},
		"continuation lines with CRLF": {strings.ReplaceAll(continued, "\n", "\r\n"), "p"},
		"continuation lines with CR":   {strings.ReplaceAll(continued, "\n", "\r"), "p"},
		"backslash at the very end":    {plainFile + `"p"; \`, "p"},
		"trailing spaces":              {strings.ReplaceAll(plainFile+"\"p\";\n", "\n", " \t\n"), "p"},
		"colons":                       {"security.protocol: sasl_plaintext\nsasl.mechanism :plain\nsasl.jaas.config: PlainLoginModule REQUIRED username=flink password=p;", "p"},
		"no semicolon":                 {plainFile + `"p"`, "p"},
		"the last line wins":           {plainFile + "old;\n" + plainFile + "new;", "new"},
		"Flink's prefix":               {strings.ReplaceAll("\n"+plainFile+"p;", "\n", "\nproperties."), "p"},
		"the key that Java reads wins": {plainFile + "p;\nproperties.sasl.mechanism=GSSAPI", "p"},
		"keys that do not concern us":  {plainFile + "p;\ngroup.id=${env:UNSET}\nssl.ca.location=x\nsasl.login.refresh.window.factor=0.8\nsecurity.kerberos.login.keytab=x", "p"},

		"signs":         {plainFile + `" a;b=c#d!e//f/*g$h ";`, " a;b=c#d!e//f/*g$h "},
		"quotes":        {plainFile + `"a\\"b'c";`, `a"b'c`},
		"single quotes": {plainFile + `'a"b\\'c';`, `a"b'c`},
		// The file and the JAAS entry each take away one level of escapes.
		"four backslashes": {plainFile + `"a\\\\b";`, `a\b`},
		"two backslashes":  {plainFile + `"a\\x\\t\\101";`, "ax\tA"},

		"ISO 8859-1":           {plainFile + "\"\xe9\";", "é"},
		"escaped accent":       {plainFile + `"\u00e9";`, "é"},
		"escaped emoji":        {plainFile + `"\uD83D\ude00\\\\ud83d";`, `😀\ud83d`},
		"UTF-8 with a mark":    {"\ufeff" + plainFile + `"é€";`, "é€"},
		"UTF-16 with a mark":   {utf16, "é"},
		"UTF-8 without a mark": {plainFile + `"é";`, "Ã©"},

		"variable":          {plainFile + `"${env:TEST_PASSWORD}";`, "from env"},
		"file":              {plainFile + `"${file:` + secrets + `:pw}";`, "fröm file"},
		"not a placeholder": {plainFile + `"${a}${b:c}";`, "${a}${b:c}"},
		"directory": {
			"config.providers=dir\nconfig.providers.dir.class=x.DirectoryConfigProvider\n" +
				plainFile + `"${dir:` + filepath.Dir(write(t, "whole file")) + `:client.properties}";`,
			"whole file",
		},
	} {
		t.Run(name, func(t *testing.T) {
			config, err := Load(write(t, test.file), nil)
			require.NoError(t, err)
			assert.Equal(t, "\x00flink\x00"+test.password, firstMessage(t, config, "broker:9092"))
			assert.Equal(t, name == "UTF-8 without a mark", config.Caveat != "")
		})
	}
}

func TestOverridesWinOverTheFile(t *testing.T) {
	config, err := Load(write(t, "bootstrap.servers=old:1\n"+plainFile+"old;"), []string{
		"properties.bootstrap.servers= SASL_SSL://b:2, a:1,", `sasl.jaas.config=PlainLoginModule required username=u password="é\\";`,
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"a:1", "b:2"}, config.Seeds)
	assert.Equal(t, "\x00u\x00é\\", firstMessage(t, config, "a:1"))
}

func TestBadSettingsAreNamedAndNoSecretIs(t *testing.T) {
	const ssl, sasl = "security.protocol=SSL\n", "security.protocol=SASL_SSL\n"
	for file, want := range map[string]string{
		plainFile + `"hunter2;`:                                  "a quote is not closed",
		plainFile + `"a"hunter2"b";`:                             "option 3",
		plainFile + `a;hunter2;`:                                 `text follows the first ";"`,
		plainFile + `"\uhunter2";`:                               "near line 3",
		plainHead + "=hunter2":                                   "a line has no key",
		plainHead + "sasl.jaas.config=hunter2":                   "must begin with a login module",
		plainHead + "sasl.jaas.config=hunter2 required;":         "must be PlainLoginModule",
		plainHead + plainJAAS + "\\ \npassword=hunter2;":         "no space after it",
		plainFile + `"hunter2${env:UNSET}";`:                     "the environment variable UNSET is not set",
		plainFile + `"${file:/absent:pw}hunter2";`:               "/absent",
		sasl + plainJAAS + "username=u password=hunter2;":        "set sasl.mechanism",
		sasl + "sasl.mechanism=PLAIN":                            "sasl.jaas.config is not set",
		sasl + "sasl.password=hunter2":                           "sasl.password is not a setting",
		sasl + "sasl.login.callback.handler.class=x.Strimzi":     "sasl.login.callback.handler.class names Java code",
		sasl + "sasl.oauthbearer.assertion.file=/x":              "sasl.oauthbearer.assertion.file is not a setting",
		"security.protocl=SSL":                                   "the nearest is security.protocol",
		"security.providers=x.Fips":                              "security.providers is not a setting",
		`security.protocol="SSL"`:                                "The value of security.protocol is in quotes",
		"security.protocol=TLS":                                  "security.protocol must be",
		"security.protocol=SSL\\\nssl.key.password=hunter2":      "a line of its own",
		"'properties.security.protocol' = 'SSL',":                "security.protocol is in quotes",
		"bootstrap.servers=u:hunter2@broker:9092":                "HOST:PORT",
		ssl + "ssl.key.passwordhunter2=x":                        `ssl.key.password must be followed by "="`,
		ssl + "ssl.keystore.location=a ssl.key.password=hunter2": "a line of its own",
		ssl + "ssl.keystore.location=-----BEGIN X-----hunter2":   "in place of its name",
		ssl + "ssl.keystore.location=a\nssl.keystore.key=b":      "not both",
		ssl + "ssl.keystore.key=-----BEGIN X----- \\ \nhunter2":  "no whole PEM block",
		ssl + "ssl.keystore.type=BCFKS":                          "ssl.keystore.type names Java code",
		ssl + "ssl.truststore.location=" + write(t, "hunter2"):   "not JKS, PKCS12 or PEM",
		ssl + "ssl.enabled.protocols=TLSv1,TLSv1.1":              "allow nothing",
		ssl + "ssl.protocol=TLSv1.1":                             "ssl.protocol must be",
		ssl + "ssl.endpoint.identification.algorithm=none":       "must be https, or empty",
		strings.Repeat("#", maxFileSize+1):                       "larger than 8 MiB",

		"config.providers=v\nconfig.providers.v.class=x.Vault\n" + plainFile + `"${v:hunter2}";`: "config provider v",
	} {
		_, err := Load(write(t, file), nil)
		require.ErrorContains(t, err, want, "%.300s", file)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestProtocolVersions(t *testing.T) {
	for setting, want := range map[string][2]uint16{
		"ssl.protocol=TLSv1.3":                                    {tls.VersionTLS12, tls.VersionTLS13},
		"ssl.protocol=TLSv1.2":                                    {tls.VersionTLS12, tls.VersionTLS12},
		"ssl.enabled.protocols=TLSv1.3":                           {tls.VersionTLS13, tls.VersionTLS13},
		"ssl.enabled.protocols=TLSv1.2, TLSv1.1":                  {tls.VersionTLS12, tls.VersionTLS12},
		"ssl.cipher.suites=TLS_AES_256_GCM_SHA384":                {tls.VersionTLS13, tls.VersionTLS13},
		"ssl.cipher.suites=TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256": {tls.VersionTLS12, tls.VersionTLS12},
	} {
		config, err := Load("", []string{"security.protocol=SSL", setting})
		require.NoError(t, err)
		assert.Equal(t, want, [2]uint16{config.TLS("h").MinVersion, config.TLS("h").MaxVersion}, setting)
	}
}

func TestPrintable(t *testing.T) {
	const jaas, hidden = "sasl.jaas.config=M required username=u ", "sasl.jaas.config=${env:SASL_JAAS_CONFIG}"
	for _, kept := range []string{
		"security.protocol=SSL", "ssl.endpoint.identification.algorithm=", "ssl.ca.location=", "ssl.key.password=${file:/run/s:pw}",
		jaas + `password="${env:PW}";`, "config.providers.dir.class=DirectoryConfigProvider",
	} {
		assert.Equal(t, []string{kept}, Printable([]string{kept}))
	}
	for override, want := range map[string][]string{
		"properties.ssl.key.password=hunter2":      {"ssl.key.password=${env:SSL_KEY_PASSWORD}"},
		"ssl.key.password=${hunter:2}":             {"ssl.key.password=${env:SSL_KEY_PASSWORD}"},
		jaas + "password=hunter2;":                 {hidden},
		jaas + `password="${env:A}hunter2";`:       {hidden},
		jaas + "/* hunter2 */;":                    {hidden},
		jaas + `password=hunter2 password="";`:     {hidden},
		jaas + `password="hunter2`:                 {hidden},
		"basic.auth.user.info=u:hunter2":           nil,
		"config.providers.vault.param.token=hunte": nil,
	} {
		assert.Equal(t, want, Printable([]string{override}), override)
	}
}

func TestPrintedOverridesLogInAsBefore(t *testing.T) {
	const entry = "PlainLoginModule required username=u password=hunter2;"
	t.Setenv("SASL_JAAS_CONFIG", entry)
	config, err := Load("", Printable([]string{"security.protocol=SASL_SSL", "sasl.mechanism=PLAIN", "sasl.jaas.config=" + entry}))
	require.NoError(t, err)
	assert.Equal(t, "\x00u\x00hunter2", firstMessage(t, config, "broker:9092"))
}
