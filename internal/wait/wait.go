// Package wait waits within the time that a context allows.
package wait

import (
	"context"
	"time"
)

// Sleep waits, and reports false if the context ends first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Budget returns how long a watch that began at start may last: as long as it
// wants, but no more than this share of the time up to the context's deadline.
func Budget(ctx context.Context, start time.Time, wanted time.Duration, share float64) time.Duration {
	if deadline, ok := ctx.Deadline(); ok {
		return min(wanted, time.Duration(share*float64(deadline.Sub(start))))
	}
	return wanted
}
