package kafkatest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"
)

// Options describe a cluster. The zero value is one broker with the settings of
// testdata/kafka/broker.env.
type Options struct {
	// Brokers is their number. The first is the controller too, so a test may
	// stop any of the others.
	Brokers int
	// Settings are broker settings, which override all others.
	Settings map[string]string
	// Features are feature levels for a new cluster, such as "transaction.version=0".
	Features []string
	// Dir keeps the cluster's data after it is closed, and may hold the data of
	// an earlier one. By default the data is temporary.
	Dir string
	// JVM holds more options for the brokers' JVMs.
	JVM []string
	// Listeners are further listeners of the first broker.
	Listeners []Listener
}

// A Listener is a port of a broker, beside the plain one that the rig uses.
type Listener struct {
	Name, Protocol   string
	Addr, Advertised string
}

// A Cluster is a running Kafka cluster, and an administrator's client for it.
type Cluster struct {
	Version Version
	Addr    string    // bootstrap addresses, comma-separated
	Brokers []*Broker // nil for a cluster that this package did not start
	Client  *kgo.Client
	Admin   *kadm.Client

	tv1     *kgo.Client // for a Writer
	tempDir string
}

// Attach connects to a cluster that is already running.
func Attach(addr string) (*Cluster, error) {
	c := &Cluster{Addr: addr}
	if err := c.connect(); err != nil {
		return nil, err
	}
	return c, poll(func() error { return c.Client.Ping(context.Background()) })
}

// Launch starts a cluster, which the caller must close. Tests use [Start] or [Shared].
func Launch(version Version, options Options) (c *Cluster, err error) {
	c = &Cluster{Version: version}
	defer func() {
		if err != nil {
			c.Close()
		}
	}()
	if options.Dir == "" {
		if c.tempDir, err = os.MkdirTemp("", "kafkatest-"); err != nil {
			return c, err
		}
		options.Dir = c.tempDir
	}

	controller := FreeAddr()
	var addrs []string
	for id := range cmp.Or(options.Brokers, 1) {
		b, err := newBroker(version, int32(id+1), controller, options)
		if err != nil {
			return c, err
		}
		c.Brokers, addrs = append(c.Brokers, b), append(addrs, b.Addr)
	}
	c.Addr = strings.Join(addrs, ",")

	var group errgroup.Group
	for _, b := range c.Brokers {
		group.Go(b.Start)
	}
	if err := group.Wait(); err != nil {
		return c, err
	}
	if err := c.connect(); err != nil {
		return c, err
	}
	return c, c.awaitBrokers()
}

func (c *Cluster) connect() (err error) {
	if c.tv1, err = c.NewClient(TV1()); err != nil {
		return err
	}
	c.Client, err = c.NewClient()
	c.Admin = kadm.NewClient(c.Client)
	return err
}

// NewClient returns another administrator's client. It writes each record to
// the partition that the record names.
func (c *Cluster) NewClient(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append([]kgo.Opt{
		kgo.SeedBrokers(strings.Split(c.Addr, ",")...),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerLinger(0),
		kgo.MetadataMinAge(10 * time.Millisecond),
		kgo.RetryBackoffFn(func(int) time.Duration { return 100 * time.Millisecond }),
		kgo.RequestRetries(int(patience / (100 * time.Millisecond))),
		kgo.RetryTimeout(patience),
		kgo.DisableClientMetrics(),
	}, options...)...)
}

// awaitBrokers waits until every broker knows of all the others.
func (c *Cluster) awaitBrokers() error {
	for _, b := range c.Brokers {
		err := b.Await(func() error {
			known, err := b.knownBrokers()
			if err == nil && known != len(c.Brokers) {
				return fmt.Errorf("broker %d knows %d of %d brokers", b.ID, known, len(c.Brokers))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Close stops the cluster, and deletes its data unless [Options.Dir] keeps it.
func (c *Cluster) Close() {
	if c.Client != nil {
		c.Client.Close()
		c.tv1.Close()
	}
	for _, v := range slices.Backward(c.Brokers) { // the controller goes last
		switch b := v; {
		case b.Process == nil:
		case c.tempDir == "":
			b.Stop()
		default:
			b.Kill()
		}
	}
	if c.tempDir != "" {
		_ = os.RemoveAll(c.tempDir) // it is in the temporary directory
	}
}
