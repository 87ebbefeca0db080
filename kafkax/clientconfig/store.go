package clientconfig

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
)

// A store is what a key store or trust store holds, whatever its format.
type store struct {
	certs []*x509.Certificate
	keys  []crypto.PrivateKey
}

// passwords open a store. Those of a trust store leave its keys locked.
type passwords struct {
	store, key string
	wantKeys   bool
}

var (
	errStorePassword = errors.New("the store's password is wrong")
	errKeyPassword   = errors.New("ssl.key.password is wrong or missing")
)

// trustStore returns the authorities to trust, or nil for the system's.
func (s settings) trustStore() (*x509.CertPool, error) {
	source, content, err := s.storeContent("ssl.truststore.location", "ssl.truststore.certificates")
	if err != nil || source == "" {
		return nil, err
	}
	opened, err := openStore(content, passwords{store: s["ssl.truststore.password"]})
	if err != nil {
		return nil, storeError(source, "ssl.truststore.password", err)
	}
	roots := x509.NewCertPool()
	for _, cert := range opened.certs {
		roots.AddCert(cert)
	}
	return roots, nil
}

// keyStore returns the client's certificates, if it has any.
func (s settings) keyStore() ([]tls.Certificate, error) {
	source, content, err := s.storeContent("ssl.keystore.location", "ssl.keystore.key", "ssl.keystore.certificate.chain")
	if err != nil || source == "" {
		return nil, err
	}
	password := s["ssl.keystore.password"]
	opened, err := openStore(content, passwords{store: password, key: cmp.Or(s["ssl.key.password"], password), wantKeys: true})
	if err != nil {
		return nil, storeError(source, "ssl.keystore.password", err)
	}
	var identities []tls.Certificate
	for _, key := range opened.keys {
		if chain := opened.chainOf(key); chain != nil {
			identities = append(identities, tls.Certificate{Certificate: chain, PrivateKey: key})
		}
	}
	if identities == nil {
		return nil, fmt.Errorf("%s holds no private key with its certificate", source)
	}
	return identities, nil
}

// storeContent returns a store that is given as a file or inline, and its name for messages.
func (s settings) storeContent(location string, inline ...string) (source string, content []byte, err error) {
	for _, key := range inline {
		if s[key] != "" {
			source, content = cmp.Or(source, key), append(content, s[key]...)
		}
	}
	switch {
	case s[location] == "":
		return source, content, nil
	case source != "":
		return "", nil, fmt.Errorf("set %s or %s, not both", location, source)
	}
	if content, err = readFile(s[location]); err != nil {
		return "", nil, fmt.Errorf("%s: %w", location, err)
	}
	return location + " " + s[location], content, nil
}

func storeError(source, passwordKey string, err error) error {
	if errors.Is(err, errStorePassword) {
		return fmt.Errorf("%s: %s is wrong or missing", source, passwordKey)
	}
	return fmt.Errorf("%s: %w", source, err)
}

// openStore goes by the content, not by ssl.*.type. So does Java, for JKS and PKCS12.
func openStore(content []byte, p passwords) (opened store, err error) {
	switch {
	case bytes.HasPrefix(content, jksMagic):
		opened, err = openJKS(content, p)
	case bytes.Contains(content, []byte("-BEGIN")):
		opened, err = openPEM(content, p)
	default:
		opened, err = openPKCS12(content, p)
	}
	if err == nil && len(opened.certs) == 0 {
		err = errors.New("it holds no certificate")
	}
	return opened, err
}

// addCert leaves out a certificate that Go cannot parse. Copies of Java's
// cacerts hold a few, and one fewer authority never weakens a connection.
func (s *store) addCert(der []byte) {
	if cert, err := x509.ParseCertificate(der); err == nil {
		s.certs = append(s.certs, cert)
	}
}

// chainOf returns a key's certificate and then its issuers. A store may hold
// them in any order, among certificates that are only there to be trusted.
func (s *store) chainOf(key crypto.PrivateKey) (chain [][]byte) {
	signer, ok := key.(crypto.Signer)
	if !ok {
		return nil
	}
	rest := slices.Clone(s.certs)
	follows := func(cert *x509.Certificate) bool {
		public, ok := cert.PublicKey.(interface{ Equal(crypto.PublicKey) bool })
		return ok && public.Equal(signer.Public())
	}
	for i := slices.IndexFunc(rest, follows); i >= 0; i = slices.IndexFunc(rest, follows) {
		last := rest[i]
		chain, rest = append(chain, last.Raw), slices.Delete(rest, i, i+1)
		follows = func(cert *x509.Certificate) bool {
			return bytes.Equal(cert.RawSubject, last.RawIssuer) && !cert.Equal(last)
		}
	}
	return chain
}
