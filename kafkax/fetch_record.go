package kafkax

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"
)

func hasTimestamp(record *kgo.Record) bool { return record.Timestamp.UnixMilli() >= 0 }

func hasAppendTime(record *kgo.Record) bool { return record.Attrs.TimestampType() == 1 }

// commitMarker reports whether a marker commits. Its key is a version and a type.
func commitMarker(marker *kgo.Record) bool { return len(marker.Key) == 4 && marker.Key[3] == 1 }

// header returns the value of the last header with this name, as Java's lastHeader does.
func header(record *kgo.Record, name string) []byte {
	for _, h := range slices.Backward(record.Headers) {
		if h.Key == name {
			return h.Value
		}
	}
	return nil
}
