package job

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRootIsTheLastCauseWithoutItsData(t *testing.T) {
	for message, want := range map[string]string{
		"No space left on device":                            "No space left on device",
		"Timeout expired after 60000 ms.":                    "Timeout expired after 60000 ms.",
		`For input string: "4111"`:                           "For input ...",
		"Connection refused: db.internal/10.0.0.7:5432":      "Connection refused: ...",
		"Cannot open jdbc:mysql://app:hunter2@db/orders":     "Cannot open ...",
		"Login failed with password swordfish":               "Login failed with password ...",
		`Unrecognized field "ssn" in {"ssn":"078-05-1120"}`:  "Unrecognized field ...",
		"Bad record alice":                                   "Bad record ...",
		"Declined 4111111111111111":                          "Declined ...",
		"ConsumerRecord(topic = orders, value = top secret)": "...",
	} {
		trace := "org.example.Outer: wraps it\n\tat Outer.run(Outer.java:1)\n" +
			"Caused by: org.apache.flink.util.SerializedThrowable: java.io.IOException: " + message + "\nsecond line\n\tat java.base/java.lang.Long.parseLong(Long.java:711)\n\tat Inner.run(Inner.java:2)\n\t... 9 more\n"
		exception, frame := Failure{Trace: trace}.Root()
		assert.Equal(t, "java.io.IOException: "+want, exception)
		assert.Equal(t, "Inner.run(Inner.java:2)", frame)
	}
}

func FuzzRootStaysOnOneLine(f *testing.F) {
	f.Add("java.lang.Error: a b\n\tat A.b(A.java:1)\nCaused by: x.Y\r\n")
	f.Fuzz(func(t *testing.T, trace string) {
		exception, frame := Failure{Trace: trace}.Root()
		assert.NotEmpty(t, exception)
		assert.NotContains(t, exception+frame, "\n")
	})
}

func TestChoose(t *testing.T) {
	var all []*Job
	for i, text := range []string{"a orders FAILED", "b audit FAILED", "c clicks CANCELED", "d clicks FINISHED", "e orders RESTARTING"} {
		fields := strings.Fields(text)
		all = append(all, &Job{ID: fields[0], Name: fields[1], State: State(fields[2]), Submitted: now.AddDate(0, 0, i)})
	}
	for asked, want := range map[string]string{"": "eb", "orders": "e", "a": "a", "clicks": "d"} {
		chosen, err := Query{Job: asked}.Choose(all)
		require.NoError(t, err)
		var ids string
		for _, j := range chosen {
			ids += j.ID
		}
		assert.Equal(t, want, ids, "for %q", asked)
	}
	_, err := Query{Job: "order"}.Choose(all)
	assert.ErrorContains(t, err, `there is no job "order"; did you mean orders`)
}
