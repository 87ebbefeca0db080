package clientconfig

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestKerberosFilesAreCheckedBeforeConnecting(t *testing.T) {
	t.Setenv("KRB5_CONFIG", write(t, "[libdefaults]\n default_realm = EXAMPLE.COM\n"))
	t.Setenv("KRB5CCNAME", "FILE:"+write(t, "\x05"))
	keys := keytab.New()
	require.NoError(t, keys.AddEntry("flink/hunter2", "EXAMPLE.COM", "password", time.Now(), 1, etypeID.AES128_CTS_HMAC_SHA1_96))
	content, err := keys.Marshal()
	require.NoError(t, err)
	whole, cut := `keyTab="`+write(t, string(content))+`"`, `keyTab="`+write(t, string(content[:len(content)-10]))+`"`

	load := func(options string) error {
		_, err := Load("", []string{"security.protocol=SASL_PLAINTEXT", "sasl.jaas.config=Krb5LoginModule required serviceName=kafka " + options})
		return err
	}
	require.NoError(t, load(`useTicketCache=true useKeyTab=true principal="flink/hunter2" `+whole), "the keytab serves when the cache does not")
	for options, want := range map[string]string{
		"useTicketCache=true":                 "is damaged; run kinit",
		"useKeyTab=true principal=u " + cut:   "is not a keytab",
		"useKeyTab=true principal=u " + whole: "has no key for u@EXAMPLE.COM",
		"useKeyTab=true " + whole:             "gives no principal",
		whole:                                 "must say useKeyTab=true",
	} {
		err := load(options)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestKrb5ConfAsDistributionsShipIt(t *testing.T) {
	included := filepath.Join(t.TempDir(), "corp.conf")
	require.NoError(t, os.WriteFile(included, []byte("[realms]\nCORP = {\n kdc = dc1:88\n}\n[libdefaults]\ndefault_realm = CORP\n"), 0o600))
	require.NoError(t, os.WriteFile(included+".rpmsave", []byte("[realms]\nOLD = {\n}\n"), 0o600))
	conf, err := readKrb5Conf(write(t, "includedir "+filepath.Dir(included)+`
[libdefaults]
  dns_canonicalize_hostname = fallback
  default_realm = LATER
  default_tkt_enctypes = aes256-cts-hmac-sha1-96, aes128-cts-hmac-sha1-96
[realms]
  LAB = {
    kdc = lab:88
  }
`))
	require.NoError(t, err)
	assert.Equal(t, "CORP", conf.LibDefaults.DefaultRealm)
	assert.Equal(t, []int32{etypeID.AES256_CTS_HMAC_SHA1_96, etypeID.AES128_CTS_HMAC_SHA1_96}, conf.LibDefaults.DefaultTktEnctypeIDs)
	assert.True(t, conf.LibDefaults.DNSLookupKDC)
	require.Len(t, conf.Realms, 2)
	assert.Equal(t, []string{"dc1:88"}, conf.Realms[0].KDC)

	require.NoError(t, os.WriteFile(included, []byte("include "+included), 0o600))
	_, err = readKrb5Conf(included)
	assert.NoError(t, err, "a file that includes itself")
}
