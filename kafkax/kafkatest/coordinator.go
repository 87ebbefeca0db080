package kafkatest

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
)

// AwaitState waits until the coordinator shows an id in this state.
func (c *Cluster) AwaitState(tb testing.TB, id, state string) {
	tb.Helper()
	Await(tb, id+" to be "+state, func() error {
		if now := c.Describe(tb, id).State; now != state {
			return errors.New("it is " + now)
		}
		return nil
	})
}

// Describe returns what the coordinator knows of an id. Its state is "" if that is nothing.
func (c *Cluster) Describe(tb testing.TB, id string) kadm.DescribedTransaction {
	tb.Helper()
	described, err := c.Admin.DescribeTransactions(tb.Context(), id)
	require.NoError(tb, err)
	return described[id]
}
