package clientconfig

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"golang.org/x/text/encoding/charmap"
	"software.sslmate.com/src/go-pkcs12"
)

var jksMagic = []byte{0xfe, 0xed, 0xfe, 0xed}

func openJKS(content []byte, p passwords) (opened store, err error) {
	// The library takes each byte of a password for one character.
	latin1 := charmap.ISO8859_1.NewEncoder()
	storePassword, storeErr := latin1.Bytes([]byte(p.store))
	keyPassword, keyErr := latin1.Bytes([]byte(p.key))
	if storeErr != nil || keyErr != nil {
		return store{}, errors.New("a JKS password must be within ISO 8859-1; convert the store with keytool -importkeystore")
	}

	jks := keystore.New(keystore.WithOrderedAliases(), keystore.WithCaseExactAliases())
	switch err := jks.Load(bytes.NewReader(content), storePassword); {
	case err == nil:
	case err.Error() != "got invalid digest":
		return store{}, fmt.Errorf("it is damaged: %w", err)
	case p.store != "" || p.wantKeys: // Java reads a trust store without its password, which only guards the digest
		return store{}, errStorePassword
	}

	for _, alias := range jks.Aliases() {
		if trusted, err := jks.GetTrustedCertificateEntry(alias); err == nil {
			opened.addCert(trusted.Certificate.Content)
			continue
		}
		chain, _ := jks.GetPrivateKeyEntryCertificateChain(alias) // there is no third kind of entry
		for _, cert := range chain {
			opened.addCert(cert.Content)
		}
		if !p.wantKeys {
			continue
		}
		entry, err := jks.GetPrivateKeyEntry(alias, keyPassword)
		if err != nil {
			return store{}, errKeyPassword
		}
		key, err := x509.ParsePKCS8PrivateKey(entry.PrivateKey)
		if err != nil {
			return store{}, err
		}
		opened.keys = append(opened.keys, key)
	}
	return opened, nil
}

func openPKCS12(content []byte, p passwords) (store, error) {
	certs, err := pkcs12.DecodeTrustStore(content, p.store)
	if err == nil {
		return store{certs: certs}, nil
	}
	key, first, others, err := pkcs12.DecodeChain(content, p.store)
	switch {
	case errors.Is(err, pkcs12.ErrIncorrectPassword):
		return store{}, errStorePassword
	case err != nil && err.Error() == "pkcs12: private key missing":
		return store{}, errors.New("it holds no key, and no certificate marked as trusted; add one with keytool -importcert, or give the PEM file itself")
	case err != nil && strings.HasPrefix(err.Error(), "pkcs12: error reading P12 data"):
		return store{}, errors.New("it is not JKS, PKCS12 or PEM, or it is damaged")
	case err != nil:
		return store{}, err
	}
	return store{certs: append([]*x509.Certificate{first}, others...), keys: []crypto.PrivateKey{key}}, nil
}
