package mirror

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/fkinspect/inspect"
)

func TestLedgerKeepsOnlyWhatCopiesRecords(t *testing.T) {
	var l Ledger
	for key, value := range map[string]string{
		`["copier",{"cluster":"A","partition":2,"topic":"t"}]`:                  `{"offset":41}`,
		`["copier",{"cluster":"A","partition":3,"topic":"t"}]`:                  ``,
		`["MirrorCheckpointConnector",{"group":"g","partition":0,"topic":"t"}]`: `{"offset":0}`,
		`["jdbc",{"table":"t"}]`:                                                `{"offset":7}`,
	} {
		l.AddOffset([]byte(key), []byte(value))
	}
	assert.Equal(t, map[string]map[inspect.Partition]int64{"A": {{Topic: "t", Number: 2}: 41}}, l.Flushed)

	const failed = `{"state":"FAILED","trace":"x.ConnectException: outer\n\tat x\nCaused by: com.fasterxml.JsonParseException: at 'hunter2'\n\tat y"}`
	for _, status := range [][2]string{
		{"status-task-copier-3", failed},
		{"status-connector-C->B.MirrorSourceConnector", `{"state":"PAUSED"}`},
		{"status-task-copier-4", `{"state":"UNASSIGNED"}`},
		{"status-task-jdbc-0", failed},
	} {
		l.AddStatus([]byte(status[0]), []byte(status[1]), time.Time{}, "")
	}
	assert.Equal(t, []Task{
		{Connector: "copier", Number: "3", Alias: "A", State: "FAILED", Cause: "JsonParseException"},
		{Connector: "C->B.MirrorSourceConnector", Alias: "C", State: "PAUSED"},
	}, l.Tasks, "a message may quote a record")
}

func FuzzLedger(f *testing.F) {
	f.Add([]byte("\x00\x01t\x00\x00\x00\x02"), []byte("\x00\x00\x00\x00\x00\x00\x00\x07\x00\x00\x00\x00\x00\x00\x00\x05"))
	f.Add([]byte("status-task-MirrorSourceConnector-0"), []byte(`{"state":"FAILED","trace":"a.B: c"}`))
	f.Add([]byte(`["c",{"cluster":"A","topic":"t"}]`), []byte(`{"offset":1}`))
	f.Fuzz(func(t *testing.T, key, value []byte) {
		var l Ledger
		l.AddOffset(key, value)
		l.AddStatus(key, value, time.Time{}, "")
		l.AddTranslation(key, value, time.Time{})
		ParseHeartbeat(key)
		if _, sync, ok := ParseSync(key, value); ok {
			assert.True(t, len(value) == 16 && sync.Source >= 0 && sync.Target >= 0)
		}
	})
}
