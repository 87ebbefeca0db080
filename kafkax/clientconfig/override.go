package clientconfig

import (
	"slices"
	"strings"
)

// Printable returns overrides that have the same effect and hold no secret. A
// secret value gives way to a placeholder for an environment variable.
func Printable(overrides []string) []string {
	var printable []string
	for _, override := range overrides {
		key, value, _ := splitOverride(override)
		if !slices.Contains([]string{"bootstrap.servers", "security.protocol", "sasl.mechanism"}, key) {
			value = "${env:" + strings.ToUpper(strings.ReplaceAll(key, ".", "_")) + "}"
		}
		printable = append(printable, key+"="+value)
	}
	return printable
}
