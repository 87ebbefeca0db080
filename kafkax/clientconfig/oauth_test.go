package clientconfig

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func loadOAuth(t *testing.T, url, options string, more ...string) *Config {
	t.Helper()
	config, err := Load("", append(more, "security.protocol=SASL_PLAINTEXT", "sasl.mechanism=OAUTHBEARER",
		"sasl.oauthbearer.token.endpoint.url="+url, "sasl.jaas.config=OAuthBearerLoginModule required "+options+";"))
	require.NoError(t, err)
	return config
}

// grantSecret answers with a token that is the secret as it arrived.
func grantSecret(w http.ResponseWriter, req *http.Request) {
	_, secret, _ := req.BasicAuth()
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"access_token":%q,"expires_in":3600}`, secret)
}

func TestConnectionsShareOneAnswerFromTheTokenEndpoint(t *testing.T) {
	for want, answer := range map[string]http.HandlerFunc{
		"Bearer hunter2":            grantSecret,
		"it answered HTTP 400":      func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "error=hunter2", http.StatusBadRequest) },
		"it answered HTTP 307":      http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect).ServeHTTP,
		"answer holds no access_to": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>hunter2") },
	} {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			requests.Add(1)
			answer(w, req)
		}))
		config := loadOAuth(t, server.URL+"?key=hunter2", "clientId=id clientSecret=hunter2")
		var wg sync.WaitGroup
		for range 20 {
			wg.Go(func() {
				_, message, err := config.SASL.Authenticate(t.Context(), "broker:9092")
				assert.Contains(t, fmt.Sprint(string(message), err), want)
				assert.NotContains(t, fmt.Sprint(err), "hunter2")
			})
		}
		wg.Wait()
		server.Close()
		assert.EqualValues(t, 1, requests.Load(), want)
	}
}

func TestOAuthOptions(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(grantSecret))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	trust := fmt.Sprintf("ssl.truststore.location=%q ", write(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))))

	config := loadOAuth(t, server.URL, trust+`clientId=id clientSecret="a+b" extension_logicalCluster=lkc-1`)
	assert.Equal(t, "n,,\x01auth=Bearer a+b\x01logicalCluster=lkc-1\x01\x01", firstMessage(t, config, "broker:9092"))

	config = loadOAuth(t, server.URL, trust, "sasl.oauthbearer.header.urlencode=true",
		"sasl.oauthbearer.client.credentials.client.id=id", "sasl.oauthbearer.client.credentials.client.secret=a+b")
	assert.Contains(t, firstMessage(t, config, "broker:9092"), "Bearer a%2Bb")

	_, _, err := loadOAuth(t, server.URL, "clientId=id clientSecret=s").SASL.Authenticate(t.Context(), "broker:9092")
	assert.ErrorContains(t, err, "unknown authority")
}
