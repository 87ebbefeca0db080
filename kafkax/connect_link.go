package kafkax

import (
	"cmp"
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
)

// The client library accepts request timeouts in this range.
const minOverhead, maxOverhead = time.Second, 15 * time.Minute

// A phase is how far a connection has come.
type phase int

const (
	resolving phase = iota
	dialing
	securing
	greeting // the first request awaits its answer
	loggingIn
	ready
)

// A link opens the connections to one address, and notes how far they get, so
// that a failure can name its step at no cost to a connection that works.
type link struct {
	Config
	addr string

	mu       sync.Mutex
	furthest phase

	certWanted, certSent atomic.Bool
}

func newLink(addr string, config Config) *link {
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler)).With("broker", addr)
	return &link{Config: config, addr: addr}
}

// NewClient returns a client whose only seed is the given address. Requests to
// its SeedBrokers()[0] go to that address and nowhere else.
func (c Config) NewClient(addr string, extra ...kgo.Opt) (*kgo.Client, error) {
	return newLink(addr, c).newClient(extra...)
}

func (l *link) newClient(extra ...kgo.Opt) (*kgo.Client, error) {
	options := []kgo.Opt{
		kgo.SeedBrokers(l.addr),
		kgo.ClientID("fkinspect"),
		kgo.DisableClientMetrics(),
		kgo.MaxVersions(maxVersions()),
		kgo.RequestTimeoutOverhead(min(max(l.Patience, minOverhead), maxOverhead)),
		kgo.Dialer(l.dial),
		kgo.WithHooks(l),
	}
	if l.SASL != nil {
		options = append(options, kgo.SASL(l))
	}
	return kgo.NewClient(append(options, extra...)...)
}

func (l *link) reach(p phase) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.furthest = max(l.furthest, p)
}

func (l *link) reached() phase {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.furthest
}

func (l *link) dial(ctx context.Context, network, addr string) (net.Conn, error) {
	dialer := net.Dialer{Control: func(string, string, syscall.RawConn) error {
		l.reach(dialing)
		return nil
	}}
	conn, err := dialer.DialContext(ctx, network, addr)
	if err != nil {
		return nil, err
	}
	l.Log.Debug("TCP connected", "to", conn.RemoteAddr())
	if l.TLS != nil {
		l.reach(securing)
		host, _, _ := net.SplitHostPort(addr) // the dialer has accepted it
		if conn, err = l.secure(ctx, conn, l.TLS(host).Clone()); err != nil {
			return nil, err
		}
	}
	l.reach(greeting)
	return conn, nil
}

func (l *link) secure(ctx context.Context, conn net.Conn, config *tls.Config) (net.Conn, error) {
	// This chooses as Go and Java do, and notes what happened.
	config.GetClientCertificate = func(request *tls.CertificateRequestInfo) (*tls.Certificate, error) {
		l.certWanted.Store(true)
		for _, cert := range config.Certificates {
			if request.SupportsCertificate(&cert) == nil {
				l.certSent.Store(true)
				return &cert, nil
			}
		}
		return new(tls.Certificate), nil
	}
	secured := tls.Client(conn, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, err
	}
	state := secured.ConnectionState()
	l.Log.Debug("TLS established", "version", tls.VersionName(state.Version),
		"subject", state.PeerCertificates[0].Subject, "client_certificate", l.certSent.Load())
	return secured, nil
}

// Name implements [sasl.Mechanism].
func (l *link) Name() string { return l.SASL.Name() }

// Authenticate implements [sasl.Mechanism].
func (l *link) Authenticate(ctx context.Context, addr string) (sasl.Session, []byte, error) {
	l.reach(loggingIn)
	l.Log.Debug("SASL login", "mechanism", l.Name())
	session, first, err := l.SASL.Authenticate(ctx, addr)
	if err != nil {
		return nil, nil, &ConnectError{StepSASL, err.Error(), loginAdvice[l.Name()].unobtained}
	}
	return session, first, nil
}

// OnBrokerConnect implements [kgo.HookBrokerConnect], which is called after the login.
func (l *link) OnBrokerConnect(_ kgo.BrokerMetadata, _ time.Duration, _ net.Conn, err error) {
	if err == nil {
		l.reach(ready)
	}
}
