package resolve

import (
	"context"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"example.com/fkinspect/inspect/plan"
	"example.com/fkinspect/kafkax"
)

// A dialect is a request and the range of its versions that mean what we want.
// The version of EndTxn decides what it does, so it is never left to negotiation.
type dialect struct {
	key      kmsg.Key
	min, max int16
}

var (
	// endKeepingEpoch lets Flink commit the same transaction again when it is restored.
	endKeepingEpoch = dialect{kmsg.EndTxn, 0, 4}
	// endAndFence wedges the id until its coordinator restarts if transaction.version is 0.
	endAndFence = dialect{kmsg.EndTxn, 5, 5}
	// fence names the producer id and epoch that it expects.
	fence = dialect{kmsg.InitProducerID, 3, 4}
	// marker closes records of either transaction version at their own epoch.
	marker = dialect{kmsg.WriteTxnMarkers, 0, 1}
)

type linkKey struct {
	addr string
	dialect
}

// A link sends one kind of request to one broker. It never retries or reroutes.
type link struct {
	linkKey
	client  *kgo.Client
	version int16
}

// link connects, so that a failure to do so cannot be taken for a request that may have arrived.
func (r *resolver) link(ctx context.Context, b *kafkax.Broker, d dialect) (*link, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := linkKey{b.Addr, d}
	if l := r.links[key]; l != nil {
		return l, nil
	}
	offered, err := b.Versions(ctx)
	if err != nil {
		return nil, err
	}
	highest, supported := kversion.FromApiVersionsResponse(offered).LookupMaxKeyVersion(d.key.Int16())
	if !supported || highest < d.min {
		return nil, fmt.Errorf("broker %s does not support %s v%d", b.Addr, d.key.Name(), d.min)
	}

	l := &link{linkKey: key, version: min(highest, d.max)}
	ceiling, floor := kversion.Stable(), &kversion.Versions{}
	ceiling.SetMaxKeyVersion(d.key.Int16(), l.version)
	floor.SetMaxKeyVersion(d.key.Int16(), l.version)
	if l.client, err = r.cluster.Config().NewClient(b.Addr, kgo.MaxVersions(ceiling), kgo.MinVersions(floor)); err != nil {
		return nil, err
	}
	hello := kmsg.NewPtrMetadataRequest()
	hello.Topics = []kmsg.MetadataRequestTopic{}
	if _, err := hello.RequestWith(ctx, l.client.SeedBrokers()[0]); err != nil {
		l.client.Close()
		return nil, fmt.Errorf("cannot reach %s: %w", b.Addr, err)
	}
	r.links[key] = l
	return l, nil
}

// send records the request in the audit log, and then sends it once.
func (r *resolver) send(ctx context.Context, l *link, a *plan.Action, req kmsg.Request) (kmsg.Response, error) {
	if err := r.log.intent(a, fmt.Sprintf("%s v%d", l.key.Name(), l.version), l.addr); err != nil {
		return nil, err
	}
	resp, err := l.client.SeedBrokers()[0].Request(ctx, req)
	if err != nil {
		return nil, doubtf("%s was sent to %s, and no answer came: %w", l.key.Name(), l.addr, err)
	}
	return resp, nil
}

func (r *resolver) close() {
	for _, l := range r.links {
		l.client.Close()
	}
}

// fencesOnEnd reports whether the cluster's transaction.version is at least 1.
// A broker offers EndTxn v5 whatever the level is.
func fencesOnEnd(ctx context.Context, b *kafkax.Broker) (bool, error) {
	offered, err := b.Versions(ctx)
	if err != nil {
		return false, err
	}
	highest, _ := kversion.FromApiVersionsResponse(offered).LookupMaxKeyVersion(kmsg.EndTxn.Int16())
	return highest >= endAndFence.min && slices.ContainsFunc(offered.FinalizedFeatures, func(f kmsg.ApiVersionsResponseFinalizedFeature) bool {
		return f.Name == "transaction.version" && f.MaxVersionLevel >= 1
	}), nil
}
