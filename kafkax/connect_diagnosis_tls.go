package kafkax

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"syscall"

	"example.com/fkinspect/inspect"
)

// explainTLS explains a failed handshake. Under TLS 1.3 a broker judges the
// client's certificate after it, so the first request is what fails.
func (l *link) explainTLS(err error) *ConnectError {
	if failed, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return explainCertificate(failed)
	}
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case l.certSent.Load():
		return &ConnectError{
			StepTLS, "the broker refused the client certificate",
			"Check that it has not expired, and that the broker trusts its issuer.",
		}
	case l.certWanted.Load() && len(l.TLS("").Certificates) > 0:
		return &ConnectError{
			StepTLS, "the broker trusts the issuer of no certificate in the key store",
			"Use a client certificate from an authority that the broker trusts, with its whole chain.",
		}
	case l.certWanted.Load():
		return &ConnectError{StepTLS, "the broker requires a client certificate", "Set ssl.keystore.location and ssl.keystore.password."}
	case notTLS || isAny(err, io.EOF, syscall.ECONNRESET):
		return &ConnectError{
			StepTLS, "the listener hung up on the handshake, so it probably does not use TLS",
			"Use the broker's TLS port, or set security.protocol to PLAINTEXT or SASL_PLAINTEXT.",
		}
	}
	return &ConnectError{
		StepTLS, "the handshake failed: " + strings.TrimPrefix(err.Error(), "unable to dial: "),
		"Check that ssl.enabled.protocols and ssl.cipher.suites overlap with the broker's.",
	}
}

func explainCertificate(failed *tls.CertificateVerificationError) *ConnectError {
	chain := failed.UnverifiedCertificates
	if mismatch, ok := errors.AsType[x509.HostnameError](failed); ok {
		names := slices.Clone(mismatch.Certificate.DNSNames)
		for _, ip := range mismatch.Certificate.IPAddresses {
			names = append(names, ip.String())
		}
		return &ConnectError{
			StepTLS, fmt.Sprintf("the certificate is for the host name %s, not %s", cmp.Or(inspect.Some(names, 5), chain[0].Subject.CommonName), mismatch.Host),
			"Connect by a name that it holds. An empty ssl.endpoint.identification.algorithm accepts any name.",
		}
	}
	if _, ok := errors.AsType[x509.UnknownAuthorityError](failed); ok {
		return &ConnectError{
			StepTLS, "the certificate is from an unknown authority, " + chain[len(chain)-1].Issuer.String(),
			"Set ssl.truststore.location to a store that holds that CA's certificate.",
		}
	}
	return &ConnectError{StepTLS, strings.TrimPrefix(failed.Err.Error(), "x509: "), "Check the broker's certificate, and this machine's clock."}
}

// isAlert reports whether the error is a TLS alert from the other side.
func isAlert(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "remote error"
}
