package clientconfig

import (
	"slices"
	"strings"
)

// publicOptions are the JAAS options that hold no secret.
var publicOptions = []string{
	"username", "tokenauth", "clientId", "scope",
	"awsProfileName", "awsRoleArn", "awsRoleSessionName", "awsStsRegion",
	"principal", "serviceName", "keyTab", "useKeyTab", "ticketCache", "useTicketCache", "storeKey", "renewTGT", "doNotPrompt",
}

// Printable returns overrides that connect in the same way and hold no secret.
// A secret gives way to a placeholder for the variable that is named after its
// key, such as ${env:SSL_KEY_PASSWORD}.
func Printable(overrides []string) []string {
	var printable []string
	for _, override := range overrides {
		key, value, _ := splitOverride(override)
		declaresProvider := key == "config.providers" || strings.HasPrefix(key, "config.providers.") && strings.HasSuffix(key, ".class")
		if !isHonoured(key) && !declaresProvider && trim(value) != "" {
			continue
		}
		if isSecret(key, value) {
			value = "${env:" + strings.ToUpper(strings.ReplaceAll(key, ".", "_")) + "}"
		}
		printable = append(printable, key+"="+value)
	}
	return printable
}

func isSecret(key, value string) bool {
	switch {
	case isReference(value):
		return false
	case key == "sasl.jaas.config":
		entry, err := parseLogin(value)
		for name, option := range entry.options {
			if !slices.Contains(publicOptions, name) && !isReference(option) {
				return true
			}
		}
		return err != nil || entry.hasUnread
	case key == "sasl.oauthbearer.token.endpoint.url":
		return strings.ContainsAny(value, "@?")
	}
	return slices.Contains(secretKeys, key) || straySecret().MatchString(value) || strings.Contains(value, "PRIVATE KEY")
}

// isReference reports whether a value is empty, or only says where the real one is.
func isReference(value string) bool {
	value = trim(value)
	match := placeholder().FindStringSubmatch(value)
	return value == "" || match != nil && match[0] == value && usualProviders[match[1]] != ""
}
