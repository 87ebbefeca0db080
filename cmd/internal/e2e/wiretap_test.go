package e2e

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/kafkax/kafkatest"
)

// wiretap returns an address that leads to a one-broker cluster, and stays on
// the line. It calls onWrite before it passes on a request that changes the
// cluster, and hangs up in place of the answer if that returns false.
func wiretap(t *testing.T, c *kafkatest.Cluster, onWrite func(kmsg.Key) (answer bool)) string {
	t.Helper()
	kafkatest.SkipIfAttached(t)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	broker, tap := advertised(c.Addr), advertised(listener.Addr().String())

	relay := func(client net.Conn) {
		defer client.Close()
		server, err := new(net.Dialer).DialContext(t.Context(), "tcp", c.Addr)
		if err != nil {
			return
		}
		defer server.Close()
		for request := readFrame(client); request != nil; request = readFrame(client) {
			key := kmsg.Key(binary.BigEndian.Uint16(request[4:]))
			answer := key != kmsg.EndTxn && key != kmsg.InitProducerID && key != kmsg.WriteTxnMarkers || onWrite(key)
			_, _ = server.Write(request) // a failure shows as a missing response
			response := readFrame(server)
			if response == nil || !answer {
				return
			}
			_, _ = client.Write(bytes.ReplaceAll(response, broker, tap))
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	return listener.Addr().String()
}

// advertised returns an address as a Metadata response has it.
func advertised(addr string) []byte {
	parsed := netip.MustParseAddrPort(addr)
	return binary.BigEndian.AppendUint32([]byte(parsed.Addr().String()), uint32(parsed.Port()))
}

func readFrame(r io.Reader) []byte {
	size := make([]byte, 4)
	if _, err := io.ReadFull(r, size); err != nil {
		return nil
	}
	frame := slices.Concat(size, make([]byte, binary.BigEndian.Uint32(size)))
	if _, err := io.ReadFull(r, frame[4:]); err != nil {
		return nil
	}
	return frame
}
