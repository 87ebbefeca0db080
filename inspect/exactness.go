package inspect

// Exactness says how far a figure can be trusted.
type Exactness string

// The kinds of figure.
const (
	Exact   Exactness = "exact"
	AtMost  Exactness = "at_most"
	Unknown Exactness = "unknown"
)
