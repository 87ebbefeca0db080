package kafkatest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"
)

// The one client that an Issuer knows. URL-encoding would change its secret.
const (
	OAuthClient = "flink"
	OAuthSecret = "0auth+secret/="
)

// An Issuer is a loopback OAuth server. A token's audience is the scope that was
// asked for, and brokers accept only "kafka".
type Issuer struct {
	*httptest.Server
	key *ecdsa.PrivateKey
}

// TokenURL returns the address that grants tokens.
func (i *Issuer) TokenURL() string { return i.URL + "/token" }

func (i *Issuer) keysURL() string { return i.URL + "/keys" }

var base64URL = base64.RawURLEncoding.EncodeToString

func launchIssuer() (*Issuer, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	point, err := key.PublicKey.Bytes()
	if err != nil {
		return nil, err
	}
	i := &Issuer{key: key}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /token", i.grant)
	routes.HandleFunc("GET /keys", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"keys":[{"kty":"EC","crv":"P-256","kid":"1","x":%q,"y":%q}]}`, base64URL(point[1:33]), base64URL(point[33:]))
	})
	i.Server = httptest.NewServer(routes)
	return i, nil
}

func (i *Issuer) grant(w http.ResponseWriter, req *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	id, secret, _ := req.BasicAuth()
	if id != OAuthClient || secret != OAuthSecret || req.FormValue("grant_type") != "client_credentials" {
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprintf(w, `{"error":"invalid_client","error_description":%q}`, "bad secret "+secret) // as a careless server would
		return
	}
	now := time.Now().Unix()
	claims := fmt.Appendf(nil, `{"iss":%q,"sub":%q,"aud":%q,"iat":%d,"exp":%d}`, i.URL, id, req.FormValue("scope"), now, now+3600)
	signed := base64URL([]byte(`{"alg":"ES256","kid":"1"}`)) + "." + base64URL(claims)
	digest := sha256.Sum256([]byte(signed))
	r, s, err := ecdsa.Sign(rand.Reader, i.key, digest[:])
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	signature := append(r.FillBytes(make([]byte, 32)), s.FillBytes(make([]byte, 32))...)
	fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","expires_in":3600}`, signed+"."+base64URL(signature))
}
