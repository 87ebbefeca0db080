package kb_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"example.com/fkinspect/kb"
)

// captured returns the log of a real job.
func captured(tb testing.TB, name string) string {
	tb.Helper()
	file, err := os.Open("../testdata/logs/" + name + ".log.gz")
	require.NoError(tb, err)
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	require.NoError(tb, err)
	log, err := io.ReadAll(unpacked)
	require.NoError(tb, err)
	return string(log)
}

func explain(tb testing.TB, log io.Reader) []kb.Match {
	tb.Helper()
	e, err := kb.NewExplainer(all(tb))
	require.NoError(tb, err)
	_, err = e.Read("log", log)
	require.NoError(tb, err)
	return e.Matches()
}

// digest words what a log means, without the line numbers that a layout changes.
func digest(tb testing.TB, log string) []string {
	tb.Helper()
	var lines []string
	for _, match := range explain(tb, strings.NewReader(log)) {
		for _, m := range match.Messages {
			lines = append(lines, strings.TrimSpace(fmt.Sprint(match.Article.ID, " ", m.Severity, " ", m.Count, " ", m.Transactions, " ", m.RootException)))
		}
	}
	return lines
}

func eachLine(change func(line string) string) func(string) string {
	return func(log string) string {
		var out strings.Builder
		for line := range strings.Lines(log) {
			out.WriteString(change(line))
		}
		return out.String()
	}
}

func quote(s string) string {
	quoted, _ := json.Marshal(s) // a string always encodes
	return string(quoted)
}

var eventStart = regexp.MustCompile(`(?m)^(\S+ \S+) (INFO|WARN|ERROR) +`)

// asJSON writes each event as one line, with its level last and in lower case.
func asJSON(log string) string {
	var out strings.Builder
	heads, bodies := eventStart.FindAllStringSubmatch(log, -1), eventStart.Split(log, -1)[1:]
	for i, head := range heads {
		message, trace, _ := strings.Cut(bodies[i], "\n")
		fmt.Fprintf(&out, `{"time":%q,"message":%s,"stack_trace":%s,"level":%q}`+"\n", head[1], quote(message), quote(trace), strings.ToLower(head[2]))
	}
	return out.String()
}

var layouts = map[string]func(string) string{
	"CRLF": strings.NewReplacer("\n", "\r\n").Replace,
	"kubectl": eachLine(func(line string) string {
		return "[pod/orders-taskmanager-1-3/flink-main-container] 2027-01-02T18:57:30.392417Z " + line
	}),
	"Docker":  eachLine(func(line string) string { return `{"log":` + quote(line) + `,"stream":"stdout"}` + "\n" }),
	"colour":  strings.NewReplacer("ERROR", "\x1b[1;31mERROR\x1b[m", "e ", "\x1b[01;31m\x1b[Ke\x1b[m\x1b[K ").Replace,
	"spaces":  strings.NewReplacer("\t", "    ").Replace,
	"typeset": strings.NewReplacer(" ", "\u00a0", "'", "’").Replace,
	"shaded":  strings.NewReplacer("org.apache.kafka.", "org.apache.flink.kafka.shaded.org.apache.kafka.").Replace,
	"JSON":    asJSON,
	"escaped JSON": func(log string) string {
		return strings.NewReplacer("'", `\u0027`, "/", `\/`).Replace(asJSON(log))
	},
	"UTF-16": func(log string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(log) // any text encodes
		return encoded
	},
	"gzip": func(log string) string {
		var out bytes.Buffer
		for _, half := range []string{log[:len(log)/2], log[len(log)/2:]} { // as cat joins two files
			zipper := gzip.NewWriter(&out)
			_, _ = zipper.Write([]byte(half)) // a buffer takes everything
			_ = zipper.Close()
		}
		return out.String()
	},
}

func TestEveryLayoutMeansTheSame(t *testing.T) {
	t.Parallel()
	for _, name := range []string{
		"1.20.3/dropped-commit", "1.20.3/changed-uid", "1.20.3/poison-record", "2.2.0/dropped-commit",
		"2.2.0/fenced-by-second-job", "2.2.0/healthy-restore", "2.2.0/expired-checkpoint",
	} {
		log := captured(t, name)
		want := digest(t, log)
		require.NotEmpty(t, want, name)
		for layout, convert := range layouts {
			assert.Equal(t, want, digest(t, convert(log)), "%s as %s", name, layout)
		}
	}
}

func TestEverySignatureFindsItsArticle(t *testing.T) {
	t.Parallel()
	for _, article := range all(t) {
		for _, s := range article.Logs {
			var found []string
			for _, match := range explain(t, strings.NewReader(strings.ReplaceAll(s.Text, "…", "x")+"\n\tat "+s.Near)) {
				found = append(found, match.Article.ID)
			}
			assert.Contains(t, found, article.ID, s.Text)
			assert.NotEmpty(t, s.Means, s.Text)
		}
	}
}

const (
	restoredDrop = "12:00:01 ERROR Unable to commit transaction (CommitRequestImpl{committable=KafkaCommittable{producerId=7, epoch=2, " +
		"transactionalId='orders-0-4', producer=null}}) because its producer is already fenced.\n" +
		"org.apache.kafka.common.errors.ProducerFencedException: There is a newer producer with the same transactionalId which fences the current one.\n"
	starting = "12:00:00 INFO sink (1/1)#0 switched from DEPLOYING to INITIALIZING.\n"
	running  = "12:00:00 INFO sink (1/1)#0 switched from INITIALIZING to RUNNING.\n"
	poison   = "java.io.IOException: Failed to deserialize consumer record due to\n\tat a.B.c(B.java:1)\n" +
		"Caused by: java.io.IOException: Failed to deserialize consumer record due to\n\tat a.B.c(B.java:1)\n" +
		"Caused by: com.fasterxml.jackson.core.JsonParseException: secret\n at [Source: secret]\n\t... 14 more\n"
	noReporter = "12:00:00 INFO No metrics reporter configured, no metrics will be exposed/reported.\n"
)

func TestExplain(t *testing.T) {
	t.Parallel()
	lost := []string{"transaction-timeout critical 1 [{orders-0-4 7 2}]", "transactional-id-collision critical 1 [{orders-0-4 7 2}]"}
	for name, test := range map[string]struct {
		log  string
		want []string
	}{
		"a restore's dropped commit may be harmless": {starting + restoredDrop + running, []string{"transaction-timeout info 1 [{orders-0-4 7 2}]"}},
		"but not once every task runs":               {starting + running + restoredDrop, lost},
		"nor with an old client":                     {starting + "12:00:00 INFO Kafka version: 3.9.0\n" + restoredDrop, lost},
		"each pasted trace counts once":              {strings.Repeat(poison, 3), []string{"restart-loop critical 3 [] JsonParseException"}},
		"each pasted line counts once":               {strings.Repeat("Checkpoint expired before completing.\n", 3), []string{"checkpoint-timeout warning 3 []"}},
		"a cause outranks an earlier effect": {
			"Exceeded checkpoint tolerable failure threshold.\nNo space left on device",
			[]string{"local-disk-full critical 1 []", "checkpoint-failure-threshold critical 1 []"},
		},
		"a routine line is explained alone":  {noReporter, []string{"prometheus-no-metrics info 1 []"}},
		"but not in a log":                   {noReporter + strings.Repeat(running, 50), nil},
		"a gap stays within its line":        {"Heartbeat of TaskManager with id 7 arrived\nThe request timed out", nil},
		"a common exception needs its frame": {"java.lang.NegativeArraySizeException\n\tat a.B.c(B.java:1)", nil},
		"a broker names the id": {
			"[2027-01-02 12:00:00,000] INFO [TransactionCoordinator id=1] Completed rollback of ongoing transaction for transactionalId orders-0-4 due to timeout",
			[]string{"transaction-timeout critical 1 [{orders-0-4 -1 -1}]"},
		},
	} {
		assert.Equal(t, test.want, digest(t, test.log), name)
	}
}

// The reader's buffer holds a mebibyte, and it judges the last 64 KiB of that only after the next read.
func TestNoBoundaryHidesOrDoublesAMatch(t *testing.T) {
	t.Parallel()
	for _, boundary := range []int{1<<20 - 128<<10, 1<<20 - 64<<10, 1 << 20} {
		for before := boundary - len(poison); before < boundary+20; before += 23 {
			filler := strings.Repeat(running, before/len(running))
			filler = strings.Repeat("-", before-len(filler)) + filler + "\t... 1 more\n"
			matches := explain(t, strings.NewReader(filler+poison+filler+poison))
			require.Len(t, matches, 1)
			m := matches[0].Messages[0]
			require.Equal(t, []any{2, strings.Count(filler, "\n") + 1, "JsonParseException"}, []any{m.Count, m.FirstLine, m.RootException}, before)
		}
	}
}

func TestAnEscapeMaySpanReads(t *testing.T) {
	log := "expired \x1b[01;31mbefore\x1b[m completing"
	assert.Len(t, explain(t, iotest.OneByteReader(strings.NewReader(log))), 1)
}

// repeated reads as n copies of a text.
func repeated(text string, n int) io.Reader {
	readers := make([]io.Reader, n)
	for i := range readers {
		readers[i] = strings.NewReader(text)
	}
	return io.MultiReader(readers...)
}

func TestALineOf100MBHidesNothing(t *testing.T) {
	t.Parallel()
	megabyte := strings.Repeat("x", 1e6)
	log := io.MultiReader(repeated(megabyte, 50), strings.NewReader("No space left on device"), repeated(megabyte, 50), strings.NewReader("\n"+poison))
	matches := explain(t, log)
	require.Len(t, matches, 2)
	assert.Equal(t, []any{"local-disk-full", 1}, []any{matches[0].Article.ID, matches[0].Messages[0].FirstLine})
	assert.Equal(t, []any{"restart-loop", 2}, []any{matches[1].Article.ID, matches[1].Messages[0].FirstLine})
}

func FuzzExplain(f *testing.F) {
	for _, seed := range []string{restoredDrop, poison, asJSON(restoredDrop), "\x1f\x8b", "\xff\xfe\x1b"} {
		f.Add(seed)
	}
	articles := all(f)
	f.Fuzz(func(t *testing.T, log string) {
		e, err := kb.NewExplainer(articles)
		require.NoError(t, err)
		lines, _ := e.Read("log", strings.NewReader(log)) // bad gzip is an error, and must only not crash
		for _, match := range e.Matches() {
			assert.LessOrEqual(t, match.Messages[0].FirstLine, lines)
		}
	})
}

func BenchmarkExplain(b *testing.B) {
	failing := captured(b, "2.2.0/fenced-by-second-job")
	for _, input := range []struct{ name, log string }{
		{"healthy", captured(b, "2.2.0/healthy")},
		{"failing", failing},
		{"json", asJSON(failing)},
		{"coloured", strings.ReplaceAll(failing, "INFO", "\x1b[32mINFO\x1b[m")},
		{"only-errors", strings.Repeat(restoredDrop, 1000)},
		{"one-line", strings.Repeat("x", 1e6)},
	} {
		b.Run(input.name, func(b *testing.B) {
			copies := 64 << 20 / len(input.log)
			b.SetBytes(int64(copies * len(input.log)))
			for b.Loop() {
				explain(b, repeated(input.log, copies))
			}
		})
	}
}
