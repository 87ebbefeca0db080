package inspect

import "time"

// Later returns the later of two times. The zero time, which stands for none, is before all others.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Seconds returns a duration as a row of a report holds it, to the millisecond.
func Seconds(d time.Duration) *float64 { return new(float64(d.Milliseconds()) / 1000) }
