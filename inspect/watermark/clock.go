package watermark

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"
)

// A Form is how a record gives its time, or why it gives none.
type Form uint8

// The forms. Those from Tombstone on hold no time.
const (
	CreateTime Form = iota
	LogAppendTime
	Seconds
	Millis
	Micros
	Nanos
	ZonedText
	LocalText

	Tombstone
	Missing
	NotATime
	Framed
	NotJSON
	formCount
)

var formNames = [formCount]string{
	CreateTime: "CreateTime", LogAppendTime: "LogAppendTime",
	Seconds: "epoch seconds", Millis: "epoch milliseconds", Micros: "epoch microseconds", Nanos: "epoch nanoseconds",
	ZonedText: "ISO 8601", LocalText: "no time zone, read as UTC",

	Tombstone: "tombstones",
	Missing:   "without it",
	NotATime:  "where it is not an epoch number, ISO 8601 or like 2027-01-02 10:00:00.123",
	Framed:    "in a Schema Registry format such as Avro or Protobuf, not JSON",
	NotJSON:   "in a format other than JSON",
}

func (f Form) String() string { return formNames[f] }

// Readable reports whether a record of this form has a time.
func (f Form) Readable() bool { return f < Tombstone }

// A Clock says where a record's event time is. The zero Clock is the Kafka timestamp.
type Clock struct {
	Header string // the name of a header
	Field  string // or a dotted path into a JSON value

	query string // Field, for gjson
}

// ParseClock reads "header:NAME" or a dotted path, in which `\.` is a dot within a name.
func ParseClock(text string) (Clock, error) {
	text = strings.TrimSpace(text)
	name, isHeader := strings.CutPrefix(text, "header:")
	path := strings.TrimPrefix(strings.TrimPrefix(text, "$."), ".") // as JSONPath and jq write it
	switch {
	case name == "", !isHeader && slices.Contains(strings.Split(path, "."), ""), strings.ContainsFunc(text, unicode.IsControl):
		return Clock{}, errors.New("write a path such as order.created_at, or header:NAME")
	case isHeader:
		return Clock{Header: name}, nil
	}
	// Of gjson's query language, only the dots and their escape stay in force.
	return Clock{Field: path, query: strings.NewReplacer(`\\\.`, `\.`, `\.`, `.`).Replace(gjson.Escape(path))}, nil
}

// IsKafka reports whether the clock is the record's own timestamp.
func (c Clock) IsKafka() bool { return c == Clock{} }

func (c Clock) String() string {
	switch {
	case c.Header != "":
		return "header " + c.Header
	case c.Field != "":
		return "field " + c.Field
	default:
		return "the Kafka timestamp"
	}
}

// ReadValue returns the time in the clock's field of a record's value.
func (c Clock) ReadValue(value []byte) (time.Time, Form) {
	const frameSize = 5 // Schema Registry's zero byte and schema id
	if value == nil {
		return time.Time{}, Tombstone
	}
	other := NotJSON
	if len(value) > frameSize && value[0] == 0 {
		value, other = value[frameSize:], Framed
	}
	value = bytes.TrimLeft(value, " \t\r\n\ufeff")
	if len(value) == 0 || value[0] != '{' && value[0] != '[' {
		return time.Time{}, other
	}
	switch field := gjson.GetBytes(value, c.query); field.Type {
	case gjson.Number:
		return parseTime(field.Raw)
	case gjson.String:
		return parseTime(field.Str)
	case gjson.Null:
		if !field.Exists() && !gjson.ValidBytes(value) {
			return time.Time{}, other
		}
		return time.Time{}, Missing
	default:
		return time.Time{}, NotATime
	}
}

// ReadHeader returns the time in a header's value: text, or the eight bytes of a Java long.
func ReadHeader(value []byte) (time.Time, Form) {
	if len(value) == 8 && value[0] < ' ' {
		return fromEpoch(int64(binary.BigEndian.Uint64(value)))
	}
	return parseTime(string(value))
}
