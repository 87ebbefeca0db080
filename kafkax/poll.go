package kafkax

import (
	"context"
	"sync"
	"time"

	"example.com/fkinspect/internal/wait"
)

// Pauses between samples double from the time that a healthy commit takes. A
// long watch stretches them further, so that it takes only some dozens.
const (
	firstPause, longestPause = 25 * time.Millisecond, 250 * time.Millisecond
	pausesPerWatch           = 20
)

// A read during which leadership moved is repeated, after a pause.
const readAttempts, rereadPause = 3, 200 * time.Millisecond

// whileMoving repeats a read during which leadership moved, and returns the last that was not cut short.
func whileMoving[R any](ctx context.Context, read func() (R, *gapLog, error)) (R, error) {
	result, gaps, err := read()
	for attempt := 1; err == nil && gaps.moved && attempt < readAttempts && wait.Sleep(ctx, rereadPause); attempt++ {
		if next, nextGaps, err := read(); err == nil && ctx.Err() == nil {
			result, gaps = next, nextGaps
		}
	}
	return result, err
}

// pollUntil calls look until it reports that all is settled, and last at the end.
// It calls waiting if that takes long enough for a person to notice.
func pollUntil(ctx context.Context, end time.Time, waiting func(), look func() (settled bool)) {
	start, waiting := time.Now(), sync.OnceFunc(waiting)
	for pause := longestPause; wait.Sleep(ctx, min(pause, time.Until(end))); {
		began := time.Now()
		if look() || !time.Now().Before(end) {
			return
		}
		waiting()
		// A look may cover thousands of groups, and must leave the brokers alone for most of the time.
		pause = max(longestPause, time.Since(start)/pausesPerWatch, 3*time.Since(began))
	}
}
