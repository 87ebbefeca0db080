package clientconfig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/oauth"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// oauth gets tokens by the client credentials grant.
func (s settings) oauth(entry login) (sasl.Mechanism, error) {
	endpoint, err := url.Parse(s["sasl.oauthbearer.token.endpoint.url"])
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, errors.New("set sasl.oauthbearer.token.endpoint.url to an http or https address")
	}
	options := entry.options
	options["clientId"] = cmp.Or(s["sasl.oauthbearer.client.credentials.client.id"], options["clientId"])
	options["clientSecret"] = cmp.Or(s["sasl.oauthbearer.client.credentials.client.secret"], options["clientSecret"])
	if err := entry.require("clientId", "clientSecret"); err != nil {
		return nil, err
	}
	grant := clientcredentials.Config{
		TokenURL: endpoint.String(), AuthStyle: oauth2.AuthStyleInHeader,
		ClientID: options["clientId"], ClientSecret: options["clientSecret"],
		Scopes: strings.Fields(cmp.Or(s["sasl.oauthbearer.scope"], options["scope"])),
	}
	client, err := s.tokenClient(entry, endpoint.Hostname())
	if err != nil {
		return nil, err
	}
	extensions := map[string]string{}
	for name, value := range options {
		if name, ok := strings.CutPrefix(name, "extension_"); ok {
			extensions[name] = value
		}
	}

	var token *oauth2.Token
	return oauth.Oauth(inTurn(func(ctx context.Context) (_ oauth.Auth, err error) {
		if !token.Valid() {
			if token, err = grant.Token(context.WithValue(ctx, oauth2.HTTPClient, client)); err != nil {
				return oauth.Auth{}, fmt.Errorf("no token from %s: %w", endpoint.Host, tokenProblem(err))
			}
		}
		return oauth.Auth{Token: token.AccessToken, Extensions: extensions}, nil
	})), nil
}

// tokenClient returns the client for the token endpoint. As in Java, its TLS
// settings are the ssl.* options of the JAAS entry, not those for the brokers.
func (s settings) tokenClient(entry login, host string) (*http.Client, error) {
	tlsFor, err := settings(entry.options).tls()
	if err != nil {
		return nil, fmt.Errorf("sasl.jaas.config: %w", err)
	}
	var transport http.RoundTripper = &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: tlsFor(host), DisableKeepAlives: true}
	if !strings.EqualFold(s["sasl.oauthbearer.header.urlencode"], "true") {
		transport = rawBasicAuth{transport, entry.options["clientId"], entry.options["clientSecret"]}
	}
	return &http.Client{
		Transport: transport,
		// A redirect would take the secret to an address that the user never named.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, nil
}

// rawBasicAuth sends the client's id and secret as Java does by default. The
// oauth2 package would URL-encode them, which changes a secret that holds "+".
type rawBasicAuth struct {
	next       http.RoundTripper
	id, secret string
}

func (a rawBasicAuth) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.SetBasicAuth(a.id, a.secret)
	return a.next.RoundTrip(req)
}

// oauthErrors are the error codes of RFC 6749, section 5.2.
var oauthErrors = []string{"invalid_request", "invalid_client", "invalid_grant", "unauthorized_client", "unsupported_grant_type", "invalid_scope"}

// tokenProblem words a failure without the URL or the answer's body, which may repeat a secret.
func tokenProblem(err error) error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		status := fmt.Sprint("HTTP ", refusal.Response.StatusCode)
		if slices.Contains(oauthErrors, refusal.ErrorCode) {
			status += " " + refusal.ErrorCode
		}
		return errors.New("it answered " + status)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return errors.New("its answer holds no access_token")
}
