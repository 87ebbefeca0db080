package inspect

import "unicode/utf16"

// JavaHash is Java's String.hashCode, by which Kafka places groups and Flink places partitions.
func JavaHash(s string) int32 {
	var hash int32
	for _, unit := range utf16.Encode([]rune(s)) {
		hash = 31*hash + int32(unit)
	}
	return hash
}
