// Package rest reads Flink's REST API, of release 1.18 and later, into the
// snapshot that package job judges. It sends nothing but GET.
package rest

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
)

// Config says how to reach a JobManager.
type Config struct {
	// URL may have a path prefix, and a user and password. That of a job's page
	// in the web UI will do.
	URL string
	// Basic is "user:password", and Token is a bearer token. A user in the URL overrides both.
	Basic, Token string
	// These name PEM files. KeyFile may be left out if CertFile holds the key too.
	CAFile, CertFile, KeyFile string
}

// New prepares a client. No error of its own or of the client holds a credential.
func New(config Config) (*Client, error) {
	base, err := parseURL(config.URL)
	if err != nil {
		return nil, err
	}
	c := &Client{requests: make(chan struct{}, parallelRequests)}
	if page := regexp.MustCompile(`^/job/(?:\w+/)?([0-9a-f]{32})\b`).FindStringSubmatch(base.Fragment); page != nil {
		c.page = page[1]
	}
	if c.authorization, err = config.authorization(base.User); err != nil {
		return nil, err
	}
	base.User, base.Fragment = nil, ""
	c.base = strings.TrimRight(base.String(), "/")

	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = parallelRequests
	if transport.TLSClientConfig, err = config.tls(); err != nil {
		return nil, err
	}
	c.http = &http.Client{Transport: transport, CheckRedirect: stayAtOrigin}
	return c, nil
}

// parseURL never quotes the text, in which a password may be anywhere if it is malformed.
func parseURL(text string) (*url.URL, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	switch {
	case err != nil, u.Host == "", strings.Contains(u.Path+u.RawQuery+u.Fragment, "@"):
		return nil, errors.New("the Flink URL is malformed: write it as http://HOST:8081, and percent-encode a password in it")
	case u.Scheme != "http" && u.Scheme != "https":
		return nil, errors.New("the Flink URL must begin with http:// or https://")
	case u.RawQuery != "" || u.ForceQuery:
		return nil, errors.New("the Flink URL may not have a query: leave out the ? and what follows it")
	}
	return u, nil
}

func (config Config) authorization(user *url.Userinfo) (string, error) {
	basic, token := strings.TrimRight(config.Basic, "\r\n"), strings.TrimPrefix(strings.TrimSpace(config.Token), "Bearer ")
	if user != nil {
		password, _ := user.Password()
		basic, token = user.Username()+":"+password, ""
	}
	switch {
	case basic != "" && token != "":
		return "", errors.New("both a password and a token are set for Flink; unset one")
	case strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return "", errors.New("the token for Flink must be one word of plain ASCII")
	case token != "":
		return "Bearer " + token, nil
	case basic == "":
		return "", nil
	case !strings.Contains(basic, ":"):
		return "", errors.New("write the credentials for Flink as user:password")
	}
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(basic)), nil
}

func (config Config) tls() (*tls.Config, error) {
	settings := &tls.Config{}
	if config.CAFile != "" {
		pem, err := os.ReadFile(config.CAFile)
		if err != nil {
			return nil, fmt.Errorf("cannot read Flink's CA: %w", err)
		}
		if settings.RootCAs = x509.NewCertPool(); !settings.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no PEM certificate", config.CAFile)
		}
	}
	if config.CertFile != "" || config.KeyFile != "" {
		pair, err := tls.LoadX509KeyPair(cmp.Or(config.CertFile, config.KeyFile), cmp.Or(config.KeyFile, config.CertFile))
		if err != nil {
			return nil, fmt.Errorf("cannot read the client certificate for Flink: %w", err)
		}
		settings.Certificates = []tls.Certificate{pair}
	}
	return settings, nil
}

// stayAtOrigin keeps credentials with the server that they were meant for.
func stayAtOrigin(req *http.Request, via []*http.Request) error {
	if from := via[0].URL; req.URL.Scheme != from.Scheme || req.URL.Host != from.Host || len(via) > 5 {
		return fmt.Errorf("it redirects to %s://%s; give that address if it is Flink, or credentials if it is a login page", req.URL.Scheme, req.URL.Host)
	}
	return nil
}
