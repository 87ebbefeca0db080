// Package kafkax connects to a Kafka cluster and fills snapshots from it.
// Nothing here changes the cluster: a [Broker] sends only requests that read.
//
// Requests go to one broker at a time as raw kmsg, not through kadm. Its
// routing sends FindCoordinator, which creates internal topics; it retries a
// sick broker for half a minute; and one denied item makes it drop the rest.
package kafkax

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl"
)

// Config says how to reach a cluster.
type Config struct {
	Seeds []string // bootstrap addresses, as host:port
	// TLS returns the settings for a connection to one host. It is nil without TLS.
	TLS  func(host string) *tls.Config
	SASL sasl.Mechanism // nil without SASL
	// Patience is how long a broker may take over one request. A broker that
	// takes longer is not asked again, which leaves time for the others.
	Patience time.Duration
	// Log, if set, gets each step of connecting and each request, at debug level.
	Log *slog.Logger
}

// A Cluster is a set of connections to the brokers of one cluster.
type Cluster struct {
	config Config
	seed   *Broker // the bootstrap address that answered first

	advertisedTried chan struct{} // closed once advertisedErr is known
	advertisedErr   error

	mu      sync.Mutex
	brokers map[string]*Broker // by address
	closed  bool
	// clockError is nil until askClock is called.
	clockError func() time.Duration
}

// Connect tries all the seeds at once, and returns as soon as one answers. If
// none does, the error holds a [ConnectError] for each way in which they failed.
func Connect(ctx context.Context, config Config) (*Cluster, error) {
	c := &Cluster{config: config, brokers: map[string]*Broker{}, advertisedTried: make(chan struct{})}
	seed, advertised, failed := c.contactAny(ctx, config.Seeds)
	if seed == nil {
		c.Close()
		return nil, failed.join("cannot connect to", "")
	}
	c.seed = seed
	go c.tryAdvertised(context.WithoutCancel(ctx), advertised)
	return c, nil
}

// tryAdvertised finds out whether any address that the cluster gives for its
// brokers works from here. It runs beside the first Layout, and opens the
// connections that the run is about to need, so a healthy run never waits longer for it.
func (c *Cluster) tryAdvertised(ctx context.Context, addrs []string) {
	defer close(c.advertisedTried)
	if slices.Contains(addrs, c.seed.Addr) {
		return
	}
	if len(addrs) == 0 {
		c.advertisedErr = fmt.Errorf("%s answers, but advertises no broker on this listener", c.seed.Addr)
	} else if broker, _, failed := c.contactAny(ctx, addrs); broker == nil {
		c.advertisedErr = fmt.Errorf("%s answers, but no broker that it advertises can be reached\n%w", c.seed.Addr, failed.join("advertised listener",
			"Bootstrap from a listener that is meant for this network, or correct the brokers' advertised.listeners."))
	}
}

func (c *Cluster) awaitAdvertised(ctx context.Context) error {
	select {
	case <-c.advertisedTried:
		return c.advertisedErr
	case <-ctx.Done():
		return fmt.Errorf("%s answers, but no broker that it advertises did in time", c.seed.Addr)
	}
}

// contactAny returns the first broker to answer and the addresses that it
// advertises, or else why each one failed.
func (c *Cluster) contactAny(ctx context.Context, addrs []string) (*Broker, []string, failures) {
	type attempt struct {
		broker     *Broker
		advertised []string
		failure    *ConnectError
	}
	attempts := make(chan attempt, len(addrs))
	for _, addr := range addrs {
		a := attempt{broker: c.broker(addr)}
		go func() {
			a.advertised, a.failure = a.broker.contact(ctx)
			attempts <- a
		}()
	}
	failed := failures{}
	for range addrs {
		a := <-attempts
		if a.failure == nil {
			return a.broker, a.advertised, nil
		}
		failed[*a.failure] = append(failed[*a.failure], a.broker.Addr)
	}
	return nil, nil, failed
}

func addrOf(b kmsg.MetadataResponseBroker) string {
	return net.JoinHostPort(b.Host, strconv.Itoa(int(b.Port)))
}

// Close closes every connection.
func (c *Cluster) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	for _, broker := range c.brokers {
		broker.close()
	}
}

func (c *Cluster) broker(addr string) *Broker {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.brokers[addr] == nil {
		c.brokers[addr] = newBroker(addr, c.config)
		if c.closed { // tryAdvertised may start that late
			c.brokers[addr].close()
		}
	}
	return c.brokers[addr]
}
