package kafkatest

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"maps"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A Link says what a [Proxy] does to the traffic. The zero value only counts it.
type Link struct {
	// Delay is added to each round trip, that of opening a connection included.
	// Requests that overlap still do, as they would on a long cable.
	Delay time.Duration
	// ClockAhead makes the cluster's clock, and those of its producers, seem so
	// far ahead of the client's. It is negative for a client whose clock is fast.
	ClockAhead time.Duration
	// Meddle, if set, sees each request before the broker does. Calls for
	// different connections overlap.
	Meddle func(*Exchange)
}

// A Proxy stands on loopback in front of every broker of a cluster, and has
// them advertise its own ports, so that a client never gets past it.
type Proxy struct {
	Addr string // bootstrap addresses, comma-separated

	link     Link
	disguise [][2][]byte // a broker's address on the wire, and the proxy's in its place
	arrived  atomic.Int64

	mu      sync.Mutex
	traffic map[kmsg.Key]Traffic
}

// Traffic is what the requests of one kind have cost.
type Traffic struct{ Requests, RequestBytes, ReplyBytes int }

// Proxy starts a proxy that lasts until the test is over.
func (c *Cluster) Proxy(tb testing.TB, link Link) *Proxy {
	tb.Helper()
	p := &Proxy{link: link, traffic: map[kmsg.Key]Traffic{}}
	listeners := map[string]net.Listener{}
	var addrs []string
	for broker := range strings.SplitSeq(c.Addr, ",") {
		listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
		require.NoError(tb, err)
		context.AfterFunc(tb.Context(), func() { listener.Close() })
		listeners[broker], addrs = listener, append(addrs, listener.Addr().String())
		p.disguise = append(p.disguise, [2][]byte{onWire(tb, broker), onWire(tb, listener.Addr().String())})
	}
	p.Addr = strings.Join(addrs, ",")
	for broker, listener := range listeners {
		go func() {
			for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
				go p.relay(tb.Context(), client, broker)
			}
		}()
	}
	return p
}

// onWire returns an address as a reply has it.
func onWire(tb testing.TB, addr string) []byte {
	tb.Helper()
	host, port, _ := strings.Cut(addr, ":")
	number, err := strconv.ParseUint(port, 10, 16)
	require.NoError(tb, err)
	require.Equal(tb, "127.0.0.1", host, "a proxy is for brokers on loopback")
	return binary.BigEndian.AppendUint32([]byte(host), uint32(number))
}

// Traffic returns what the brokers have answered so far, by kind of request.
func (p *Proxy) Traffic() map[kmsg.Key]Traffic {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.traffic)
}

// Requests returns how many requests have come so far, answered or not.
func (p *Proxy) Requests() int { return int(p.arrived.Load()) }

// inFlight is more requests than any client has open on one connection.
const inFlight = 1024

// relay serves one connection, until either side or a fault ends it.
func (p *Proxy) relay(ctx context.Context, client net.Conn, broker string) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { client.Close() })
	time.Sleep(p.link.Delay)
	server, err := new(net.Dialer).DialContext(ctx, "tcp", broker)
	if err != nil {
		return
	}
	defer server.Close()

	sent, answered := make(chan *Exchange, inFlight), make(chan *Exchange, inFlight)
	go func() {
		defer close(sent)
		defer hangUp()
		p.passRequests(client, server, sent)
	}()
	go func() {
		defer close(answered)
		p.readReplies(server, sent, answered)
	}()
	for e := range answered {
		time.Sleep(time.Until(e.due))
		if _, err := client.Write(e.reply[:int(float64(len(e.reply))*e.share)]); err != nil || e.share < 1 {
			return
		}
	}
}

func (p *Proxy) passRequests(client, server net.Conn, sent chan<- *Exchange) {
	for frame := readFrame(client); frame != nil; frame = readFrame(client) {
		e := newExchange(frame, int(p.arrived.Add(1))-1)
		if p.link.ClockAhead != 0 {
			e.shiftClock(p.link.ClockAhead.Milliseconds())
		}
		if p.link.Meddle != nil {
			p.link.Meddle(e)
		}
		if e.frozen {
			_, _ = io.Copy(io.Discard, client) // until it gives up
		}
		if e.frozen || e.refused {
			return
		}
		if _, err := server.Write(e.request); err != nil {
			return
		}
		sent <- e
	}
}

func (p *Proxy) readReplies(server net.Conn, sent <-chan *Exchange, answered chan<- *Exchange) {
	for e := range sent {
		if e.reply = readFrame(server); e.reply == nil {
			return
		}
		e.due = time.Now().Add(p.link.Delay)
		p.count(e)
		if e.Key == kmsg.Metadata || e.Key == kmsg.FindCoordinator || e.Key == kmsg.DescribeCluster {
			for _, pair := range p.disguise {
				e.reply = bytes.ReplaceAll(e.reply, pair[0], pair[1])
			}
		}
		e.editReply()
		answered <- e
	}
}

func (p *Proxy) count(e *Exchange) {
	p.mu.Lock()
	defer p.mu.Unlock()
	t := p.traffic[e.Key]
	p.traffic[e.Key] = Traffic{t.Requests + 1, t.RequestBytes + len(e.request), t.ReplyBytes + len(e.reply)}
}
