package clientconfig

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
)

// tls returns the settings for a connection to each host.
func (s settings) tls() (func(host string) *tls.Config, error) {
	if err := s.prepare("ssl."); err != nil {
		return nil, err
	}
	identification, set := s["ssl.endpoint.identification.algorithm"]
	if identification != "" && !strings.EqualFold(identification, "https") {
		return nil, errors.New("ssl.endpoint.identification.algorithm must be https, or empty to accept any host name")
	}
	v := verifier{anyName: set && identification == "", suites: list(s["ssl.cipher.suites"])}

	// Go's verification is replaced, not skipped. It could not check a chain without its name.
	common := &tls.Config{InsecureSkipVerify: true}
	var err error
	if v.roots, err = s.trustStore(); err != nil {
		return nil, err
	}
	if common.Certificates, err = s.keyStore(); err != nil {
		return nil, err
	}
	if err := s.limitProtocols(common, v.suites); err != nil {
		return nil, err
	}
	return func(host string) *tls.Config {
		config := common.Clone()
		config.ServerName = host
		config.VerifyConnection = func(state tls.ConnectionState) error { return v.verify(host, state) }
		return config
	}, nil
}

// limitProtocols keeps to the versions and cipher suites that the settings allow.
func (s settings) limitProtocols(config *tls.Config, suites []string) error {
	allowed := map[uint16]bool{tls.VersionTLS12: len(suites) == 0, tls.VersionTLS13: len(suites) == 0}
	for _, suite := range tls.CipherSuites() {
		if slices.Contains(suites, suite.Name) {
			config.CipherSuites = append(config.CipherSuites, suite.ID)
			allowed[slices.Max(suite.SupportedVersions)] = true
		}
	}
	if enabled := list(s["ssl.enabled.protocols"]); len(enabled) > 0 {
		allowed[tls.VersionTLS12] = allowed[tls.VersionTLS12] && containsFold(enabled, "TLSv1.2")
		allowed[tls.VersionTLS13] = allowed[tls.VersionTLS13] && containsFold(enabled, "TLSv1.3")
	}
	// In Java this is the newest version to use, and the other names mean any.
	if newest := s["ssl.protocol"]; !containsFold([]string{"", "TLS", "SSL", "TLSv1.2", "TLSv1.3"}, newest) {
		return errors.New("ssl.protocol must be TLSv1.2 or TLSv1.3")
	} else if strings.EqualFold(newest, "TLSv1.2") && allowed[tls.VersionTLS12] {
		allowed[tls.VersionTLS13] = false
	}

	config.MinVersion, config.MaxVersion = tls.VersionTLS13, tls.VersionTLS12
	if allowed[tls.VersionTLS12] {
		config.MinVersion = tls.VersionTLS12
	}
	if allowed[tls.VersionTLS13] {
		config.MaxVersion = tls.VersionTLS13
	}
	if config.MinVersion > config.MaxVersion {
		return errors.New("ssl.enabled.protocols and ssl.cipher.suites allow nothing that fkinspect speaks: TLSv1.3, or TLSv1.2 with an ECDHE suite")
	}
	return nil
}

// A verifier judges a server as Java does.
type verifier struct {
	roots   *x509.CertPool // nil for the system's
	anyName bool
	suites  []string // empty for any
}

func (v verifier) verify(host string, state tls.ConnectionState) error {
	leaf := *state.PeerCertificates[0]
	options := x509.VerifyOptions{Roots: v.roots, Intermediates: x509.NewCertPool()}
	for _, cert := range state.PeerCertificates[1:] {
		options.Intermediates.AddCert(cert)
	}
	// Java takes the common name for a host name when there is no other, as
	// in the certificates that Kafka's keytool recipe makes.
	if len(leaf.DNSNames) == 0 && leaf.Subject.CommonName != "" && net.ParseIP(host) == nil {
		leaf.DNSNames = []string{leaf.Subject.CommonName}
	}
	_, err := leaf.Verify(options)
	if err == nil && !v.anyName {
		err = leaf.VerifyHostname(host)
	}
	if err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: state.PeerCertificates, Err: err}
	}
	// Go offers every suite of TLS 1.3, whatever it is told.
	if suite := tls.CipherSuiteName(state.CipherSuite); len(v.suites) > 0 && !slices.Contains(v.suites, suite) {
		return fmt.Errorf("the server chose %s, which ssl.cipher.suites leaves out", suite)
	}
	return nil
}
