package clientconfig

import (
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"example.com/fkinspect/kafkax/kafkatest"
)

func FuzzLogin(f *testing.F) {
	for _, seed := range []string{`a"b`, `\`, "';=", "/* //", "é\t", `x" y="z`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parseLogin("M required password=hunter2" + text); err != nil {
			require.NotContains(t, err.Error(), "hunter2")
		}
		if utf8.ValidString(text) {
			entry, err := parseLogin(`M required password="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text) + `";`)
			require.NoError(t, err)
			require.Equal(t, map[string]string{"password": text}, entry.options)
		}
	})
}

func FuzzStore(f *testing.F) {
	stores := kafkatest.SharedStores(f)
	for _, name := range []string{"keytool.jks", "client-3des.pem", "client-aes.pem", "client-sec1.pem"} {
		content, err := os.ReadFile(stores.Path(name))
		require.NoError(f, err)
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		opened, err := openStore(content, passwords{store: kafkatest.JKSPassword, key: kafkatest.KeyPassword, wantKeys: true})
		if err != nil {
			return
		}
		require.NotEmpty(t, opened.certs)
		for _, key := range opened.keys {
			require.LessOrEqual(t, len(opened.chainOf(key)), len(opened.certs))
		}
	})
}
