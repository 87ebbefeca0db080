package inspect

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestStatus(t *testing.T) {
	warning, gap := []Finding{{Check: "a", Severity: Warning}}, []Gap{{Reason: Denied}}
	for name, c := range map[string]struct {
		policy   Policy
		findings []Finding
		gaps     []Gap
		want     Status
	}{
		"nothing":                {Policy{FailOn: Warning}, nil, nil, Clean},
		"info":                   {Policy{FailOn: Warning}, []Finding{{Severity: Info}}, nil, Clean},
		"a warning":              {Policy{FailOn: Warning}, warning, nil, Findings},
		"a warning and a gap":    {Policy{FailOn: Warning}, warning, gap, Findings},
		"below the bar":          {Policy{FailOn: Critical}, warning, nil, Clean},
		"ignored":                {Policy{FailOn: Warning, Ignore: []string{"a"}}, warning, nil, Clean},
		"no policy excuses gaps": {Policy{}, warning, gap, Incomplete},
	} {
		assert.Equal(t, c.want, c.policy.Report(c.findings, c.gaps).Status, name)
	}
}

func TestWorstFindingsComeFirstAndIgnoredOnesLast(t *testing.T) {
	report := Policy{Ignore: []string{"ignored"}}.Report([]Finding{
		{Check: "ignored", Severity: Critical}, {Check: "note", Severity: Info}, {Check: "worst", Severity: Critical},
	}, nil)
	assert.Equal(t, []Finding{
		{Check: "worst", Severity: Critical}, {Check: "note", Severity: Info}, {Check: "ignored", Severity: Critical, Ignored: true},
	}, report.Findings)
}

func TestSpan(t *testing.T) {
	for d, want := range map[time.Duration]string{
		0: "0s", 1540 * time.Microsecond: "2ms", 1540 * time.Millisecond: "1.5s", 59900 * time.Millisecond: "59s",
		5 * time.Minute: "5m", 250 * time.Second: "4m10s", 25*time.Hour + time.Minute: "25h1m", 170 * time.Hour: "7d2h",
	} {
		assert.Equal(t, want, Span(d))
	}
}

func TestNearest(t *testing.T) {
	known := []string{"payments", "orders-eu", "orders", "Borders"}
	assert.Equal(t, []string{"orders", "Borders"}, Nearest("odrers", known))
	assert.Equal(t, []string{"orders", "Borders", "orders-eu"}, Nearest("ORDERS", known))
	assert.Empty(t, Nearest("clicks", known))
}
