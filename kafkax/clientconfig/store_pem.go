package clientconfig

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/youmark/pkcs8"
)

// pemBlock needs no line breaks, unlike encoding/pem: the continuation lines
// of a properties file lose them.
var pemBlock = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)-+BEGIN\s*([A-Z0-9 ]+)-+(.*?)-+END`)
})

const convertKey = "convert it with openssl pkcs8 -topk8"

func openPEM(content []byte, p passwords) (opened store, err error) {
	for _, match := range pemBlock().FindAllSubmatch(content, -1) {
		label := strings.ReplaceAll(string(match[1]), " ", "")
		if label != "CERTIFICATE" && (!p.wantKeys || !strings.HasSuffix(label, "PRIVATEKEY")) {
			continue
		}
		if bytes.Contains(match[2], []byte("Proc-Type")) {
			return store{}, errors.New("the key is encrypted in OpenSSL's old way, which Java cannot read either; " + convertKey)
		}
		der, err := base64.StdEncoding.AppendDecode(nil, bytes.Join(bytes.Fields(match[2]), nil))
		if err != nil {
			return store{}, errors.New("a PEM block is not valid base64")
		}
		if label == "CERTIFICATE" {
			opened.addCert(der)
			continue
		}
		key, err := parseKey(label, der, p.key)
		if err != nil {
			return store{}, err
		}
		opened.keys = append(opened.keys, key)
	}
	if len(opened.certs) == 0 && len(opened.keys) == 0 {
		return store{}, errors.New(`it holds no whole PEM block; in a properties file, each line of one must end in \ with no space after it`)
	}
	return opened, nil
}

func parseKey(label string, der []byte, password string) (key crypto.PrivateKey, err error) {
	switch label {
	case "ENCRYPTEDPRIVATEKEY":
		return decryptKey(der, password)
	case "RSAPRIVATEKEY":
		key, err = x509.ParsePKCS1PrivateKey(der)
	case "ECPRIVATEKEY":
		key, err = x509.ParseECPrivateKey(der)
	default:
		key, err = x509.ParsePKCS8PrivateKey(der)
	}
	if err != nil {
		return nil, errors.New("the key is damaged, or is not an RSA, EC or Ed25519 key")
	}
	return key, nil
}

func decryptKey(der []byte, password string) (key crypto.PrivateKey, err error) {
	defer func() {
		if recover() != nil { // crypto/cipher panics on part of a block, and nothing checks for one
			err = errors.New("the key is damaged")
		}
	}()
	if password == "" {
		return nil, errKeyPassword
	}
	if legacy, ok := parseLegacyKey(der); ok {
		return legacy.decrypt(password)
	}
	key, _, err = pkcs8.ParsePrivateKey(der, []byte(password))
	switch {
	case err == nil:
		return key, nil
	case err.Error() == "pkcs8: incorrect password":
		return nil, errKeyPassword
	}
	return nil, errors.New("the key is encrypted with neither PBES2 nor PBE-SHA1-3DES; " + convertKey)
}
