package clientconfig

import (
	"bytes"
	"crypto"
	"crypto/cipher"
	"crypto/des"
	"crypto/sha1"
	"crypto/x509"
	"encoding/asn1"
	"slices"

	"golang.org/x/text/encoding/unicode"
)

// A legacyKey is a PKCS #8 key that is encrypted with PBE-SHA1-3DES. Kafka's
// users have these, because Kafka on Java 17 cannot read OpenSSL's default,
// PBES2. The pkcs8 package reads only that.
type legacyKey struct {
	Scheme struct {
		ID     asn1.ObjectIdentifier
		Params struct {
			Salt       []byte
			Iterations int
		}
	}
	Data []byte
}

const maxIterations = 10_000_000

func parseLegacyKey(der []byte) (key legacyKey, ok bool) {
	_, err := asn1.Unmarshal(der, &key)
	return key, err == nil && key.Scheme.ID.String() == "1.2.840.113549.1.12.1.3" && key.Scheme.Params.Iterations <= maxIterations
}

func (k legacyKey) decrypt(password string) (crypto.PrivateKey, error) {
	const forKey, forIV = 1, 2
	wide, err := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(password + "\x00"))
	if err != nil {
		return nil, errKeyPassword
	}
	block, err := des.NewTripleDESCipher(k.derive(wide, forKey, 3*des.BlockSize))
	if err != nil {
		return nil, err
	}
	plain := make([]byte, len(k.Data))
	cipher.NewCBCDecrypter(block, k.derive(wide, forIV, des.BlockSize)).CryptBlocks(plain, k.Data)
	key, err := x509.ParsePKCS8PrivateKey(plain) // it stops before the padding
	if err != nil {
		return nil, errKeyPassword
	}
	return key, nil
}

// derive is the key derivation of RFC 7292, appendix B.2.
func (k legacyKey) derive(password []byte, purpose byte, size int) []byte {
	input := slices.Concat(fillBlocks(k.Scheme.Params.Salt), fillBlocks(password))
	var derived []byte
	for len(derived) < size {
		sum := sha1.Sum(slices.Concat(fillBlocks([]byte{purpose}), input))
		for range k.Scheme.Params.Iterations - 1 {
			sum = sha1.Sum(sum[:])
		}
		derived = append(derived, sum[:]...)

		addend := fillBlocks(sum[:])
		for block := range slices.Chunk(input, sha1.BlockSize) {
			carry := 1
			for i := range slices.Backward(block) {
				carry += int(block[i]) + int(addend[i])
				block[i], carry = byte(carry), carry>>8
			}
		}
	}
	return derived[:size]
}

// fillBlocks repeats b up to the end of its last SHA-1 block.
func fillBlocks(b []byte) []byte {
	blocks := (len(b) + sha1.BlockSize - 1) / sha1.BlockSize
	return bytes.Repeat(b, sha1.BlockSize)[:blocks*sha1.BlockSize]
}
