package kafkatest

import (
	"encoding/binary"
	"io"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// An Exchange is one request on its way through a [Proxy], and the reply to come.
type Exchange struct {
	Key    kmsg.Key
	Number int // in order of arrival at the proxy, from 0

	request, reply  []byte // whole frames
	share           float64
	refused, frozen bool
	edits           []func(kmsg.Response)
	due             time.Time
}

// Where the fields of a frame begin.
const (
	keyAt, versionAt, clientIDAt = 4, 6, 12
	replyBodyAt                  = 8
)

func newExchange(frame []byte, number int) *Exchange {
	return &Exchange{Key: kmsg.Key(binary.BigEndian.Uint16(frame[keyAt:])), Number: number, request: frame, share: 1}
}

// Refuse hangs up, and the broker never sees the request.
func (e *Exchange) Refuse() { e.refused = true }

// Freeze leaves the connection open, and passes on no more of its requests.
func (e *Exchange) Freeze() { e.frozen = true }

// Cut lets the broker act on the request, passes on a share of the reply, from 0 to below 1, and hangs up.
func (e *Exchange) Cut(share float64) { e.share = share }

// EditRequest changes the request before the broker gets it.
func (e *Exchange) EditRequest(edit func(kmsg.Request)) {
	req := e.blank()
	bodyAt := clientIDAt + 2 + max(0, int(int16(binary.BigEndian.Uint16(e.request[clientIDAt:]))))
	if req.IsFlexible() {
		bodyAt++ // a header has no tags
	}
	if req.ReadFrom(e.request[bodyAt:]) == nil {
		edit(req)
		e.request = sized(req.AppendTo(slices.Clone(e.request[:bodyAt])))
	}
}

// EditReply changes the reply before the client gets it.
func (e *Exchange) EditReply(edit func(kmsg.Response)) { e.edits = append(e.edits, edit) }

func (e *Exchange) editReply() {
	if len(e.edits) == 0 {
		return
	}
	resp, bodyAt := e.blank().ResponseKind(), replyBodyAt
	if resp.IsFlexible() && e.Key != kmsg.ApiVersions {
		bodyAt++
	}
	if resp.ReadFrom(e.reply[bodyAt:]) != nil {
		return // an ApiVersions that was too new is refused in the oldest form
	}
	for _, edit := range e.edits {
		edit(resp)
	}
	e.reply = sized(resp.AppendTo(slices.Clone(e.reply[:bodyAt])))
}

func (e *Exchange) blank() kmsg.Request {
	req := e.Key.Request()
	req.SetVersion(int16(binary.BigEndian.Uint16(e.request[versionAt:])))
	return req
}

func sized(frame []byte) []byte {
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
	return frame
}

// readFrame returns nil if the connection ends, or carries something other than Kafka's protocol.
func readFrame(r io.Reader) []byte {
	const smallest, largest = 4, 1 << 28 // the start of a TLS handshake reads as more
	var size uint32
	if binary.Read(r, binary.BigEndian, &size) != nil || size < smallest || size > largest {
		return nil
	}
	frame := sized(make([]byte, 4+size))
	if _, err := io.ReadFull(r, frame[4:]); err != nil {
		return nil
	}
	return frame
}
