package kafkatest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
)

var portsGiven sync.Map

// FreeAddr returns a loopback address for a server that has yet to start. The
// port is below the ephemeral range, so no outgoing connection can take it meanwhile.
func FreeAddr() string {
	for {
		addr := fmt.Sprintf("127.0.0.1:%d", 10_000+rand.IntN(22_000))
		if _, given := portsGiven.LoadOrStore(addr, true); given {
			continue
		}
		if listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", addr); err == nil && listener.Close() == nil {
			return addr
		}
	}
}
