package demo

import (
	"context"
	"fmt"
	"time"
)

// StageIncident lets the overloaded Flink job block a group, and returns the
// fkinspect.yaml that ties the cluster's jobs together.
func (c *Cluster) StageIncident(ctx context.Context) (string, error) {
	stalled := time.Now().Add(-expiredSinceThen * checkpointTimeout)
	j := job{prefix: "invoices-prod", topic: "invoices", parallelism: 2, interval: checkpointEvery}
	j.began = stalled.Add(-lastCompleted * j.interval)
	if err := c.leaveOpen(ctx, j, stalled); err != nil {
		return "", err
	}
	return fmt.Sprintf(`
bootstrap-server: %s
observe: 1s
jobs:
  - {job: invoices, prefix: invoices-prod, flink: %q}
  - {job: ledger, group: ledger}
  - {job: billing, group: billing}
  - {job: fraud-check, group: fraud-check}
  - {job: tracking, group: tracking}
  - {job: sessions, topic: page-views}
mirror: {target: %q, topic: refunds}
`, c.Addr, c.Flink, c.StandbyAddr), c.commit(ctx, "ledger", j.topic, 0, 0)
}
