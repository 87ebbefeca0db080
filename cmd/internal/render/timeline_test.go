package render

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/partitions"
	"example.com/fkinspect/inspect/watermark"
)

func TestTimelinePutsTheWorstFirstAndFoldsTheHealthy(t *testing.T) {
	var rows []watermark.Row
	add := func(state watermark.State, behind *float64) {
		rows = append(rows, watermark.Row{Partition: inspect.Partition{Topic: "clicks", Number: int32(len(rows))}, State: state, Behind: behind})
	}
	add(watermark.Behind, new(1650.0))
	add(watermark.Idle, new(3000.0))
	add(watermark.Empty, nil)
	add(watermark.Future, new(0.0))
	for i := range 40 {
		add(watermark.Healthy, new(float64(i)))
	}
	p := newPage(io.Discard)
	p.timeline(rows, &rows[2].Partition)
	assert.Equal(t, `
  PARTITION  -55m                    newest  BEHIND  STATE
  clicks-3   ███████████████████████████>>>  -       future
  clicks-2   ░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░  -       empty
  clicks-1   ███░░░░░░░░░░░░░░░░░░░░░░░░░░░  50m     idle
  clicks-0   ███████████████░░░░░░░░░░░░░░░  27m30s  behind
  40 others  ██████████████████████████████  39s     healthy
`, "\n"+p.String())
}

func TestLagTableNeverShowsUnknownAsZero(t *testing.T) {
	orders := func(number int32) inspect.Partition { return inspect.Partition{Topic: "orders", Number: number} }
	zero := new(int64(0))
	p := newPage(io.Discard)
	p.partitions([]partitions.Row{
		{Group: "billing", Partition: orders(0), Committed: zero, Lag: zero, Exactness: inspect.Exact, Withheld: zero, LagSeconds: new(0.0)},
		{Group: "billing", Partition: orders(1), Lag: new(int64(1200)), Exactness: inspect.AtMost, Withheld: zero, LagSeconds: new(90.0)},
		{Group: "billing", Partition: orders(2), Committed: new(int64(7)), Exactness: inspect.Unknown},
	})
	assert.Equal(t, `GROUP  billing  lag unknown on 3 partitions
  PARTITION  COMMITTED  LAG          OLDEST   WITHHELD
  orders-2   7          unknown      unknown  unknown
  orders-1   none       up to 1,200  1m30s    0
  Nothing to read on 1 partition.
`, p.String())
}

func TestProgressBarLeavesNothingBehind(t *testing.T) {
	var terminal strings.Builder
	status := &Status{terminal: &terminal}
	status.ShowBar(500, 1000, "offset")
	status.Clear()
	line := "███████████████░░░░░░░░░░░░░░░  50% of 1,000 offsets"
	assert.Equal(t, line+"\r"+strings.Repeat(" ", 52)+"\r", terminal.String())
}
