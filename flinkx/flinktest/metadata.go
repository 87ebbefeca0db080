// Package flinktest writes _metadata files for tests that need what no capture
// holds, such as a flaw, or the producer ids of a broker that started just now.
package flinktest

import (
	"bytes"
	"encoding/binary"

	"example.com/fkinspect/inspect/checkpoint"
)

// Raw is bytes that [Java] writes without their length.
type Raw []byte

// Java encodes values as DataOutput does: a string as UTF, and a []byte with its length.
func Java(values ...any) []byte {
	var out []byte
	for _, value := range values {
		switch value := value.(type) {
		case string:
			out = append(binary.BigEndian.AppendUint16(out, uint16(len(value))), value...)
		case []byte:
			out = append(binary.BigEndian.AppendUint32(out, uint32(len(value))), value...)
		case Raw:
			out = append(out, value...)
		case int:
			out = binary.BigEndian.AppendUint32(out, uint32(value))
		default:
			out, _ = binary.Append(out, binary.BigEndian, value)
		}
	}
	return out
}

// Metadata builds a version 3 file of these operators, for checkpoint 7.
func Metadata(operators ...[]byte) []byte {
	return Java(0x4960672D, 3, int64(7), 0, len(operators), Raw(bytes.Join(operators, nil)))
}

// Operator builds an operator whose one subtask has a list of payloads, and so many input channels.
func Operator(state string, inFlight int, payloads ...[]byte) []byte {
	stream, offsets := Java(6, false), Java(len(payloads))
	for _, p := range payloads {
		offsets = binary.BigEndian.AppendUint64(offsets, uint64(len(stream)))
		stream = append(stream, Java(p)...)
	}
	channels := bytes.Repeat(Java(0, 0, 0, 0, int64(0), byte(0)), inFlight)
	return Java([16]byte{}, 1, 1, byte(0), 1, 0,
		1, byte(4), 1, state, byte(0), Raw(offsets), byte(1), "", stream,
		0, byte(0), byte(0), inFlight, Raw(channels), 0)
}

// Committer builds a sink's committer that holds one committable.
func Committer(inFlight, subtaskVersion, committableVersion int, committable []byte) []byte {
	request := Java(committableVersion, committable, 0, 0)
	subtask := Java(0, 0, 1, request, 1, 0)
	collector := Java(uint32(0xB91F252C), 1, 1, Java(int64(7), 1, subtaskVersion, 1, subtask))
	return Operator("streaming_committer_raw_states", inFlight, Java(2, collector))
}

// Job builds checkpoint 7 of a job whose KafkaSink has promised one
// transaction, and whose KafkaSource stands at these offsets of a topic, from partition 0 up.
func Job(prefix string, promised checkpoint.Transaction, topic string, offsets ...int64) []byte {
	const noStop = int64(-1 << 63)
	var splits [][]byte
	for partition, offset := range offsets {
		splits = append(splits, Java(0, Java(topic, partition, offset, noStop)))
	}
	return Metadata(
		Operator("SourceReaderState", 0, splits...),
		Operator("writer_raw_states", 0, Java(1, Java(prefix))),
		Committer(0, 2, 1, Java(promised.Epoch, promised.ProducerID, promised.ID)),
	)
}
