package kafkax

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
)

// readOnly lists the requests that a Broker sends. FindCoordinator is absent on
// purpose: it creates __transaction_state and __consumer_offsets.
var readOnly = map[kmsg.Key]bool{
	kmsg.ApiVersions:          true,
	kmsg.DescribeACLs:         true,
	kmsg.DescribeConfigs:      true,
	kmsg.DescribeProducers:    true,
	kmsg.DescribeQuorum:       true,
	kmsg.DescribeTransactions: true,
	kmsg.Fetch:                true,
	kmsg.ListGroups:           true,
	kmsg.ListOffsets:          true,
	kmsg.ListTransactions:     true,
	kmsg.Metadata:             true,
	kmsg.OffsetFetch:          true,
}

var (
	errNoAnswer    = errors.New("no answer in time")
	errUnsupported = errors.New("the broker does not support this request")
)

// A Broker is a read-only connection to one address. It is a [kmsg.Requestor]
// that neither retries nor reroutes, so an answer is that broker's own.
type Broker struct {
	Addr string

	link   *link
	client *kgo.Client
	err    error       // from creating the client
	silent atomic.Bool // it has once outlasted our patience

	mu       sync.Mutex
	versions *kmsg.ApiVersionsResponse
}

func newBroker(addr string, config Config) *Broker {
	b := &Broker{Addr: addr, link: newLink(addr, config)}
	b.client, b.err = b.link.newClient()
	return b
}

var maxVersions = sync.OnceValue(func() *kversion.Versions {
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(kmsg.OffsetFetch.Int16(), 9) // later answers name topics by id alone
	versions.SetMaxKeyVersion(kmsg.Fetch.Int16(), 12)      // and so do these
	return versions
})

// Request sends one request and waits for its answer.
func (b *Broker) Request(ctx context.Context, req kmsg.Request) (kmsg.Response, error) {
	key := kmsg.Key(req.Key())
	switch {
	case b.err != nil:
		return nil, b.err
	case !readOnly[key]:
		return nil, fmt.Errorf("%s may change the cluster, and this connection only reads", key.Name())
	case b.silent.Load():
		return nil, errNoAnswer
	}

	patient, cancel := context.WithTimeout(ctx, b.link.Patience)
	defer cancel()
	start := time.Now()
	resp, err := b.client.SeedBrokers()[0].Request(patient, req)
	b.link.Log.Debug("request", "type", key.Name(), "took", time.Since(start), "answered", err == nil)
	switch {
	case err == nil:
		return resp, nil
	case errors.Is(patient.Err(), context.DeadlineExceeded), errors.Is(err, os.ErrDeadlineExceeded):
		b.silent.Store(true)
		return nil, errNoAnswer
	case key != kmsg.ApiVersions && b.link.reached() == ready && b.lacks(ctx, key):
		return nil, errUnsupported
	}
	return nil, b.link.explain(err)
}

// Versions returns the requests and features that the broker supports.
func (b *Broker) Versions(ctx context.Context) (*kmsg.ApiVersionsResponse, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.versions != nil {
		return b.versions, nil
	}
	req := kmsg.NewPtrApiVersionsRequest()
	req.ClientSoftwareName, req.ClientSoftwareVersion = "fkinspect", "1"
	resp, err := req.RequestWith(ctx, b)
	if err != nil {
		return nil, err
	}
	b.versions = resp
	return resp, nil
}

// lacks reports whether the broker is known not to support a request. The
// client library's own error for that is not exported.
func (b *Broker) lacks(ctx context.Context, key kmsg.Key) bool {
	versions, err := b.Versions(ctx)
	return err == nil && !kversion.FromApiVersionsResponse(versions).HasKey(key.Int16())
}

func (b *Broker) close() {
	if b.client != nil {
		b.client.Close()
	}
}
