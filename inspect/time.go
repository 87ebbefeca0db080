package inspect

import "time"

// Later returns the later of two times. The zero time, which stands for none, is before all others.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
