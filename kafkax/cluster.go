// Package kafkax connects to a Kafka cluster and fills snapshots from it.
// Nothing here changes the cluster: a [Broker] sends only requests that read.
//
// Requests go to one broker at a time as raw kmsg, not through kadm. Its
// routing sends FindCoordinator, which creates internal topics; it retries a
// sick broker for half a minute; and one denied item makes it drop the rest.
package kafkax

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// connectTimeout bounds the first contact, so that a wrong address fails quickly.
const connectTimeout = 4 * time.Second

// Config says how to reach a cluster.
type Config struct {
	Seeds []string // bootstrap addresses, as host:port
	// Options holds the TLS and SASL settings.
	Options []kgo.Opt
	// Patience is how long a broker may take over one request. A broker that
	// takes longer is not asked again, which leaves time for the others.
	Patience time.Duration
}

// A Cluster is a set of connections to the brokers of one cluster.
type Cluster struct {
	config Config
	seed   *Broker // the bootstrap address that answered first

	mu      sync.Mutex
	brokers map[string]*Broker // by address
}

// Connect tries all the seeds at once, and returns as soon as one answers.
func Connect(ctx context.Context, config Config) (*Cluster, error) {
	c := &Cluster{config: config, brokers: map[string]*Broker{}}
	type attempt struct {
		broker *Broker
		err    error
	}
	attempts := make(chan attempt, len(config.Seeds))
	for _, addr := range config.Seeds {
		go func() {
			ctx, cancel := context.WithTimeout(ctx, connectTimeout)
			defer cancel()
			broker := c.broker(addr)
			brokersOnly := kmsg.NewPtrMetadataRequest()
			brokersOnly.Topics = []kmsg.MetadataRequestTopic{}
			_, err := brokersOnly.RequestWith(ctx, broker)
			attempts <- attempt{broker, err}
		}()
	}

	var errs []error
	for range config.Seeds {
		a := <-attempts
		if a.err == nil {
			c.seed = a.broker
			return c, nil
		}
		errs = append(errs, fmt.Errorf("cannot reach %s: %w", a.broker.Addr, a.err))
	}
	c.Close()
	return nil, errors.Join(errs...)
}

// Close closes every connection.
func (c *Cluster) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, broker := range c.brokers {
		broker.close()
	}
}

func (c *Cluster) broker(addr string) *Broker {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.brokers[addr] == nil {
		c.brokers[addr] = newBroker(addr, c.config)
	}
	return c.brokers[addr]
}
