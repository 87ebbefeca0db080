package rest

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const secret = "hunter2"

func listJobs(t *testing.T, config Config) error {
	t.Helper()
	client, err := New(config)
	if err == nil {
		defer client.Close()
		assert.NotContains(t, client.URL(), secret)
		_, err = client.Jobs(t.Context())
	}
	assert.NotContains(t, fmt.Sprint(err), secret)
	return err
}

// gateway serves an empty cluster under /flink to one user and one token.
func gateway(w http.ResponseWriter, r *http.Request) {
	user, password, _ := r.BasicAuth()
	switch {
	case r.URL.Path == "/login/jobs/overview":
		http.Redirect(w, r, "https://sso.invalid/?token="+secret, http.StatusFound)
	case r.URL.Path == "/page/jobs/overview":
		fmt.Fprint(w, "<html>"+secret)
	case r.URL.Path == "/other/jobs/overview":
		fmt.Fprint(w, "{}")
	case r.URL.Path != "/flink/jobs/overview":
		http.NotFound(w, r)
	case r.Header.Get("Authorization") == "Bearer "+secret, user == "ops" && password == secret+"/#":
		fmt.Fprint(w, `{"jobs":[]}`)
	default:
		http.Error(w, "who is "+password+"?", http.StatusUnauthorized)
	}
}

func TestAddressesAndCredentials(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(gateway))
	defer server.Close()
	host := strings.TrimPrefix(server.URL, "http://")
	for name, test := range map[string]struct {
		Config
		fails string
	}{
		"token":                {Config{URL: server.URL + "/flink", Token: secret + "\r\n"}, ""},
		"pasted header":        {Config{URL: host + "/flink/", Token: "Bearer " + secret}, ""},
		"page of the UI":       {Config{URL: server.URL + "/flink/#/overview", Token: secret}, ""},
		"password":             {Config{URL: server.URL + "/flink", Basic: "ops:" + secret + "/#"}, ""},
		"password in the URL":  {Config{URL: "http://ops:" + secret + "%2F%23@" + host + "/flink", Token: "another"}, ""},
		"wrong password":       {Config{URL: "ops:" + secret + "@" + host + "/flink"}, "401 Unauthorized"},
		"unescaped password":   {Config{URL: "http://ops:" + secret + "/#@" + host}, "percent-encode"},
		"password like a port": {Config{URL: "http://" + host + "/" + secret + "@" + host}, "percent-encode"},
		"token in a query":     {Config{URL: server.URL + "?token=" + secret}, "query"},
		"two credentials":      {Config{URL: server.URL, Basic: "ops:" + secret, Token: secret}, "unset one"},
		"two lines":            {Config{URL: server.URL, Token: secret + "\n" + secret}, "one word"},
		"no user":              {Config{URL: server.URL, Basic: secret}, "user:password"},
		"other scheme":         {Config{URL: "ftp://ops:" + secret + "@" + host}, "http://"},
		"no prefix":            {Config{URL: server.URL}, "404 Not Found; give the address"},
		"a web page":           {Config{URL: server.URL + "/page"}, "not that of Flink"},
		"another service":      {Config{URL: server.URL + "/other"}, "not that of Flink"},
		"a login elsewhere":    {Config{URL: server.URL + "/login", Token: secret}, "redirects to https://sso.invalid;"},
	} {
		t.Run(name, func(t *testing.T) {
			if err := listJobs(t, test.Config); test.fails == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, test.fails)
			}
		})
	}
}

func TestPageOfAJobNamesIt(t *testing.T) {
	const id = "d908fb4d2ad5da03c1f7eb736def97c2"
	for _, page := range []string{"#/job/running/" + id + "/overview", "#/job/" + id} {
		client, err := New(Config{URL: "http://flink.invalid:8081/" + page})
		require.NoError(t, err)
		assert.Equal(t, id, client.Page())
		assert.Equal(t, "http://flink.invalid:8081", client.URL())
	}
}

func TestMutualTLS(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(gateway))
	server.TLS, server.Config.ErrorLog = &tls.Config{ClientAuth: tls.RequireAnyClientCert}, log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "both.pem")
	require.NoError(t, os.WriteFile(file, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))

	config := Config{URL: server.URL + "/flink", Token: secret}
	require.ErrorAs(t, listJobs(t, config), new(x509.UnknownAuthorityError))
	config.CAFile = file
	require.Error(t, listJobs(t, config), "the server wants a certificate")
	config.CertFile = file
	require.NoError(t, listJobs(t, config))
}

func TestFrozenServerEndsWithTheContext(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer server.Close()
	client, err := New(Config{URL: server.URL})
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err = client.Jobs(ctx)
	assert.ErrorContains(t, err, "no answer in time")
}
