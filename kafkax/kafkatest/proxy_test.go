package kafkatest

import (
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func throughProxy(t *testing.T, link Link) (*Proxy, func() (*kmsg.MetadataResponse, error)) {
	t.Helper()
	fake, err := kfake.NewCluster(kfake.NumBrokers(3), kfake.SeedTopics(1, "orders"))
	require.NoError(t, err)
	t.Cleanup(fake.Close)
	p := (&Cluster{Addr: strings.Join(fake.ListenAddrs(), ",")}).Proxy(t, link)
	client, err := kgo.NewClient(kgo.SeedBrokers(strings.Split(p.Addr, ",")[0]), kgo.DisableClientMetrics())
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return p, func() (*kmsg.MetadataResponse, error) {
		return kmsg.NewPtrMetadataRequest().RequestWith(t.Context(), client.SeedBrokers()[0])
	}
}

func TestAProxyHidesEveryBrokerAndCountsTheTraffic(t *testing.T) {
	const delay = 30 * time.Millisecond
	p, metadata := throughProxy(t, Link{Delay: delay})
	start := time.Now()
	resp, err := metadata()
	require.NoError(t, err)
	assert.GreaterOrEqual(t, time.Since(start), 3*delay, "connecting, ApiVersions and Metadata")

	require.Len(t, resp.Brokers, 3)
	for _, b := range resp.Brokers {
		assert.Contains(t, strings.Split(p.Addr, ","), fmt.Sprint(b.Host, ":", b.Port))
	}
	assert.Equal(t, 1, p.Traffic()[kmsg.Metadata].Requests)
	assert.Equal(t, replyBodyAt+1+len(resp.AppendTo(nil)), p.Traffic()[kmsg.Metadata].ReplyBytes)
}

func TestAProxyEditsAndCuts(t *testing.T) {
	var asked atomic.Int32
	_, metadata := throughProxy(t, Link{Meddle: func(e *Exchange) {
		if e.Key != kmsg.Metadata {
			return
		}
		e.EditRequest(func(req kmsg.Request) { req.(*kmsg.MetadataRequest).Topics = []kmsg.MetadataRequestTopic{} })
		e.EditReply(func(resp kmsg.Response) { resp.(*kmsg.MetadataResponse).ClusterID = new("edited") })
		if asked.Add(1) > 1 {
			e.Cut(0.5)
		}
	}})
	resp, err := metadata()
	require.NoError(t, err)
	assert.Empty(t, resp.Topics)
	assert.Equal(t, "edited", *resp.ClusterID)

	_, err = metadata()
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
}
