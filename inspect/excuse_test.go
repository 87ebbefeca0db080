package inspect

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnExcuseCoversOnlyWhatItNames(t *testing.T) {
	policy := Policy{FailOn: Warning, Excuses: []Excuse{{Checks: []string{"txn-zombie"}, Topics: []string{"legacy"}, Reason: "retired"}}}
	on := func(check string, topics ...string) Finding {
		f := Finding{Check: check, Severity: Critical, Subject: Subject{Topic: topics[0]}}
		for _, topic := range topics {
			f.Blocked = append(f.Blocked, BlockedPartition{Partition: Partition{Topic: topic}})
		}
		return f
	}
	report := policy.Report([]Finding{on("txn-zombie", "legacy")}, nil)
	assert.Equal(t, Clean, report.Status)
	assert.Equal(t, "retired", report.Findings[0].IgnoreReason)

	assert.True(t, policy.Fails(on("txn-hanging", "legacy")))
	assert.True(t, policy.Fails(on("txn-zombie", "orders")))
	assert.True(t, policy.Fails(on("txn-zombie", "legacy", "orders")), "it blocks a topic that matters too")
}
