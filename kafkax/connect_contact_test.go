package kafkax

import (
	"crypto/tls"
	"io"
	"net"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect"
)

// longPatience outlasts any test, so only connectTimeout can end a wait.
const longPatience = time.Hour

// listen serves a loopback port that says its banner and nothing more. Without one it is a frozen broker.
func listen(t *testing.T, banner string) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				_, _ = io.WriteString(conn, banner)
				_, _ = io.Copy(io.Discard, conn)
			}()
		}
	}()
	return listener.Addr().String()
}

func fakeBroker(t *testing.T) (*kfake.Cluster, string) {
	t.Helper()
	fake, err := kfake.NewCluster(kfake.NumBrokers(1))
	require.NoError(t, err)
	t.Cleanup(fake.Close)
	return fake, fake.ListenAddrs()[0]
}

// seedFor returns the address of a broker that advertises these others.
func seedFor(t *testing.T, advertised ...string) string {
	t.Helper()
	fake, addr := fakeBroker(t)
	fake.ControlKey(kmsg.Metadata.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) {
		fake.KeepControl()
		resp := req.ResponseKind().(*kmsg.MetadataResponse)
		for id, addr := range advertised {
			host, port, _ := net.SplitHostPort(addr)
			number, _ := strconv.Atoi(port)
			resp.Brokers = append(resp.Brokers, kmsg.MetadataResponseBroker{NodeID: int32(id), Host: host, Port: int32(number)})
		}
		return resp, nil, true
	})
	return addr
}

func readLayout(t *testing.T, config Config) (*Layout, error) {
	t.Helper()
	config.Patience = longPatience
	cluster, err := Connect(t.Context(), config)
	if err != nil {
		return nil, err
	}
	t.Cleanup(cluster.Close)
	return cluster.Layout(t.Context(), nil)
}

func TestSilenceNamesItsStep(t *testing.T) {
	t.Parallel()
	frozen, secure := listen(t, ""), func(host string) *tls.Config { return &tls.Config{ServerName: host} }
	errs := map[string]chan error{}
	for want, config := range map[string]Config{
		"TCP: the port is open, but a request got no answer in time":     {Seeds: []string{frozen}},
		"TLS: the port is open, but the handshake got no answer in time": {Seeds: []string{frozen}, TLS: secure},
		"TCP: the port is open, but gives no answer that Kafka would":    {Seeds: []string{listen(t, "SSH-2.0-OpenSSH\r\n")}},
		"can be reached\nadvertised listener " + frozen + ": TCP":        {Seeds: []string{seedFor(t, frozen)}},
		"advertises no broker": {Seeds: []string{seedFor(t)}},
	} {
		result := make(chan error, 1)
		errs[want] = result
		go func() {
			_, err := readLayout(t, config)
			result <- err
		}()
	}
	for want, result := range errs {
		assert.ErrorContains(t, <-result, want)
	}
}

func TestSeedsThatFailAlikeShareAMessage(t *testing.T) {
	t.Parallel()
	_, err := readLayout(t, Config{Seeds: []string{"b..invalid:1", "a..invalid:1"}})
	assert.EqualError(t, err, "cannot connect to a..invalid:1, b..invalid:1: DNS: no such host\n"+fixDNS)
}

func TestBadAddressesBesideAGoodOneAreNotWaitedFor(t *testing.T) {
	t.Parallel()
	_, good := fakeBroker(t)
	start := time.Now()
	layout, err := readLayout(t, Config{Seeds: []string{
		listen(t, ""), "a..invalid:1", seedFor(t, listen(t, ""), "b..invalid:1", good),
	}})
	require.NoError(t, err)
	assert.Less(t, time.Since(start), connectTimeout)

	var gaps gapLog
	layout.Brokers[len(layout.Brokers)-1].groups(t.Context(), &gaps)
	assert.Equal(t, []inspect.Gap{{
		Reason: inspect.Unreachable, Scope: "broker b..invalid:1", Detail: "cannot read what this broker leads or coordinates: DNS: no such host",
	}}, gaps.list())
}

func TestAHealthySeedGetsNoRequestForDiagnosis(t *testing.T) {
	t.Parallel()
	fake, addr := fakeBroker(t)
	var requests atomic.Int32
	fake.Control(func(req kmsg.Request) (kmsg.Response, error, bool) {
		if req.Key() != kmsg.ApiVersions.Int16() { // every connection begins with these
			requests.Add(1)
		}
		return nil, nil, false
	})
	_, err := readLayout(t, Config{Seeds: []string{addr}})
	require.NoError(t, err)
	assert.EqualValues(t, 2, requests.Load(), "one for the brokers and one for the topics")
}
