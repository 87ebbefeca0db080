package e2e

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/kafkax/kafkatest"
)

// wiretap returns an address that leads to the cluster. It calls onWrite before
// it passes on a request that changes the cluster, and hangs up in place of the
// answer if that returns false.
func wiretap(t *testing.T, c *kafkatest.Cluster, onWrite func(kmsg.Key) (answer bool)) string {
	t.Helper()
	return c.Proxy(t, kafkatest.Link{Meddle: func(e *kafkatest.Exchange) {
		if (e.Key == kmsg.EndTxn || e.Key == kmsg.InitProducerID || e.Key == kmsg.WriteTxnMarkers) && !onWrite(e.Key) {
			e.Cut(0)
		}
	}}).Addr
}
