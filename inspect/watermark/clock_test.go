package watermark

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func readValue(t *testing.T, path, value string) (string, Form) {
	t.Helper()
	clock, err := ParseClock(path)
	require.NoError(t, err)
	at, form := clock.ReadValue([]byte(value))
	return at.UTC().Format(time.RFC3339Nano), form
}

func TestEveryUsualWayToWriteATime(t *testing.T) {
	const exact, whole = "2027-01-02T10:00:00.123Z", "2027-01-02T10:00:00Z"
	for _, c := range []struct {
		json, want string
		form       Form
	}{
		{`1798884000`, whole, Seconds},
		{`1798884000.123`, exact, Seconds},
		{`1798884000123`, exact, Millis},
		{`"1798884000123"`, exact, Millis},
		{`1.798884000123E12`, exact, Millis},
		{`1798884000123999`, exact, Micros},
		{`1798884000123999999`, exact, Nanos},
		{`253402300799000`, "9999-12-31T23:59:59Z", Millis},
		{`"2027-01-02T10:00:00.123Z"`, exact, ZonedText},
		{`"2027-01-02t10:00:00,123456789z"`, exact, ZonedText},
		{`"2027-01-02T11:00:00.123+01:00"`, exact, ZonedText},
		{`"2027-01-02T11:00:00.123+0100"`, exact, ZonedText},
		{`"2027-01-02 05:00:00.123-05"`, exact, ZonedText},
		{`"2027-01-02T11:00+01:00[Europe/Paris]"`, whole, ZonedText},
		{`"20270102T100000Z"`, whole, ZonedText},
		{`"2027-01-02 10:00:00.123Z"`, exact, ZonedText},
		{`"2027-01-02 10:00:00.123"`, exact, LocalText},
		{`" 2027-01-02T10:00:00 "`, whole, LocalText},
	} {
		got, form := readValue(t, "at", `{"at":`+c.json+`}`)
		assert.Equal(t, []any{c.want, c.form}, []any{got, form}, c.json)
	}
	for _, json := range []string{`-1`, `1e300`, `"NaN"`, `""`, `"soon"`, `"2027-01-02"`, `"0001-01-01T00:00:00Z"`, `true`, `{}`} {
		_, form := readValue(t, "at", `{"at":`+json+`}`)
		assert.Equal(t, NotATime, form, json)
	}
}

func TestPathsAndValues(t *testing.T) {
	for _, c := range []struct {
		path, value string
		form        Form
	}{
		{"a.b", `{"b":"x","a":{"b":1798884000}}`, Seconds},
		{"$.a.b", "\ufeff\r\n {\"a\": {\"b\": 1798884000}}", Seconds},
		{".a.1", `{"a":["x",1798884000]}`, Seconds},
		{`a\.b`, `{"a.b":1798884000}`, Seconds},
		{"@timestamp", `{"@timestamp":1798884000}`, Seconds},
		{"at", "\x00\x00\x00\x00\x01" + `{"at":1798884000}`, Seconds},
		{"a*", `{"at":1798884000}`, Missing},
		{"at", `{"at":null}`, Missing},
		{"at", `{"other":1`, NotJSON},
		{"at", `at,1798884000`, NotJSON},
		{"at", ``, NotJSON},
		{"at", "\x00\x00\x00\x00\x01\x02{", Framed},
	} {
		_, form := readValue(t, c.path, c.value)
		assert.Equal(t, c.form, form, "%s in %q", c.path, c.value)
	}
	for _, path := range []string{"", " ", "a..b", "a.", "header:", "a\nb"} {
		_, err := ParseClock(path)
		assert.Error(t, err, path)
	}
}

func TestHeaderAsAJavaLong(t *testing.T) {
	at, form := ReadHeader([]byte{0, 0, 0, 0, 0x6b, 0x38, 0xc6, 0xa0})
	assert.Equal(t, []any{int64(0x6b38c6a0), Seconds}, []any{at.Unix(), form})
}

func FuzzClock(f *testing.F) {
	f.Add("a.b", []byte(`{"a":{"b":"2027-01-02 10:00:00.123"}}`))
	f.Add("header:at", []byte("1798884000.5"))
	f.Fuzz(func(t *testing.T, path string, value []byte) {
		clock, err := ParseClock(path)
		if err != nil {
			return
		}
		at, form := clock.ReadValue(value)
		if clock.Header != "" {
			at, form = ReadHeader(value)
		}
		require.Equal(t, form.Readable(), !at.IsZero())
		require.Zero(t, at.Nanosecond()%int(time.Millisecond))
	})
}
