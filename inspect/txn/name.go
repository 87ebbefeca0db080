package txn

import (
	"strconv"
	"strings"
)

// A Name is a transactional id as Flink's KafkaSink makes it: prefix-subtask-n.
// Under INCREMENTING naming, n follows the checkpoints from 1. Under POOLING
// naming, it is a slot, from 0, that is used again and again.
type Name struct {
	Prefix  string
	Subtask int32
	N       int64
}

// ParseName reads an id from the right, as a prefix may hold dashes and digits
// of its own. Ids of other producers can have this shape too.
func ParseName(id string) (Name, bool) {
	rest, n, ok := cutNumber(id, 64)
	if !ok || endsInOperatorID(rest) {
		return Name{}, false
	}
	prefix, subtask, ok := cutNumber(rest, 32)
	if !ok || prefix == "" {
		return Name{}, false
	}
	return Name{Prefix: prefix, Subtask: int32(subtask), N: n}, true
}

func (n Name) String() string {
	return n.Prefix + "-" + strconv.Itoa(int(n.Subtask)) + "-" + strconv.FormatInt(n.N, 10)
}

// isLegacy reports whether the id has the default shape of the legacy
// FlinkKafkaProducer: task name, operator id, number.
func isLegacy(id string) bool {
	rest, _, ok := cutNumber(id, 64)
	return ok && endsInOperatorID(rest)
}

// cutNumber cuts a dash and a number, written as Java writes it, from the end of s.
func cutNumber(s string, bits int) (rest string, n int64, ok bool) {
	dash := strings.LastIndexByte(s, '-')
	digits := s[dash+1:]
	if dash < 0 || digits == "" || digits[0] < '0' || digits[0] > '9' || digits[0] == '0' && len(digits) > 1 {
		return "", 0, false
	}
	n, err := strconv.ParseInt(digits, 10, bits)
	return s[:dash], n, err == nil
}

func endsInOperatorID(s string) bool {
	const hexDigits = 32
	dash := len(s) - hexDigits - 1
	return dash >= 0 && s[dash] == '-' && strings.Trim(s[dash+1:], "0123456789abcdef") == ""
}
