package kafkax

import (
	"context"
	"crypto/tls"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// connectTimeout bounds the wait for a first answer, so that a wrong address fails quickly.
const connectTimeout = 4 * time.Second

// contact asks for the addresses that the cluster advertises.
func (b *Broker) contact(ctx context.Context) (advertised []string, failure *ConnectError) {
	deadline := time.Now().Add(connectTimeout)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer time.AfterFunc(connectTimeout, func() {
		// A broker that has answered is the right one, and its login may wait on a slow third party.
		if b.link.reached() < loggingIn {
			cancel()
		}
	}).Stop()

	req := kmsg.NewPtrMetadataRequest()
	req.Topics = []kmsg.MetadataRequestTopic{}
	resp, err := req.RequestWith(ctx, b)
	switch {
	case err == nil:
		for _, broker := range resp.Brokers {
			advertised = append(advertised, addrOf(broker))
		}
		return advertised, nil
	case b.err != nil:
		failure = &ConnectError{StepAddress, "this is not an address", "Write it as HOST:PORT, with an IPv6 address in brackets."}
	case ctx.Err() != nil || errors.Is(err, errNoAnswer):
		failure = b.link.silence()
	default:
		ctx, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		failure = b.link.investigate(ctx, err)
	}
	b.link.Log.Debug("no contact", "why", failure)
	return nil, failure
}

// investigate asks the listener what it expects, where the error alone cannot
// tell. It sends no credentials, and nothing outside TLS if TLS was asked for.
func (l *link) investigate(ctx context.Context, err error) *ConnectError {
	if known, ok := errors.AsType[*ConnectError](err); ok {
		return known
	}
	switch {
	case errors.Is(err, kerr.UnsupportedSaslMechanism):
		return &ConnectError{
			StepSASL, "the listener does not offer " + l.Name() + l.offers(ctx),
			"Set sasl.mechanism to one that it offers, or use another of the broker's ports.",
		}
	case l.reached() == greeting && l.TLS == nil && l.speaksTLS(ctx):
		return &ConnectError{StepTLS, "the listener requires TLS", "Set security.protocol to SSL or SASL_SSL."}
	case l.reached() == ready && l.SASL == nil:
		if offers := l.offers(ctx); offers != "" {
			protocol := "SASL_SSL"
			if l.TLS == nil {
				protocol = "SASL_PLAINTEXT"
			}
			return &ConnectError{
				StepSASL, "the listener requires a login" + offers,
				"Set security.protocol to " + protocol + ", and give sasl.mechanism and sasl.jaas.config.",
			}
		}
	}
	return &ConnectError{
		StepTCP, "the port is open, but gives no answer that Kafka would: " + err.Error(),
		"Check that it is a broker's port for clients, and that any proxy in between can reach the broker.",
	}
}

// offers words the listener's SASL mechanisms. It is "" if it names none.
func (l *link) offers(ctx context.Context) string {
	anonymous := l.Config
	anonymous.SASL = nil
	client, err := anonymous.NewClient(l.addr)
	if err != nil {
		return ""
	}
	defer client.Close()
	req := kmsg.NewPtrSASLHandshakeRequest()
	req.Mechanism = "NONE"
	resp, err := req.RequestWith(ctx, client.SeedBrokers()[0])
	if err != nil || len(resp.SupportedMechanisms) == 0 {
		return ""
	}
	return "; it offers " + strings.Join(slices.Sorted(slices.Values(resp.SupportedMechanisms)), ", ")
}

// speaksTLS begins a handshake, and breaks it off at the server's certificate.
func (l *link) speaksTLS(ctx context.Context) bool {
	errCertificate := errors.New("the server sent a certificate")
	dialer := tls.Dialer{Config: &tls.Config{
		InsecureSkipVerify: true,
		VerifyConnection:   func(tls.ConnectionState) error { return errCertificate },
	}}
	_, err := dialer.DialContext(ctx, "tcp", l.addr)
	return errors.Is(err, errCertificate) || isAlert(err)
}
