package clientconfig

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/fkinspect/inspect"
)

// secretKeys are the keys that we honour and whose values are never printed.
var secretKeys = []string{
	"sasl.jaas.config",
	"sasl.oauthbearer.client.credentials.client.secret",
	"ssl.key.password",
	"ssl.keystore.key",
	"ssl.keystore.password",
	"ssl.truststore.password",
}

// publicKeys are the other keys that we honour.
var publicKeys = []string{
	"bootstrap.servers",
	"sasl.kerberos.service.name",
	"sasl.mechanism",
	"sasl.oauthbearer.client.credentials.client.id",
	"sasl.oauthbearer.header.urlencode",
	"sasl.oauthbearer.scope",
	"sasl.oauthbearer.token.endpoint.url",
	"security.protocol",
	"ssl.cipher.suites",
	"ssl.enabled.protocols",
	"ssl.endpoint.identification.algorithm",
	"ssl.keystore.certificate.chain",
	"ssl.keystore.location",
	"ssl.keystore.type",
	"ssl.protocol",
	"ssl.truststore.certificates",
	"ssl.truststore.location",
	"ssl.truststore.type",
}

// stockValues holds the keys that choose Java code, and for each the choices that behave as we do.
var stockValues = map[string][]string{
	"sasl.client.callback.handler.class":   {"IAMClientCallbackHandler", "SaslClientCallbackHandler", "OAuthBearerSaslClientCallbackHandler"},
	"sasl.login.callback.handler.class":    {"OAuthBearerLoginCallbackHandler"},
	"sasl.login.class":                     {"DefaultLogin", "KerberosLogin", "OAuthBearerRefreshingLogin"},
	"sasl.oauthbearer.jwt.retriever.class": {"DefaultJwtRetriever", "ClientCredentialsJwtRetriever"},
	"sasl.oauthbearer.jwt.validator.class": {"DefaultJwtValidator", "ClientJwtValidator"},
	"ssl.engine.factory.class":             {"DefaultSslEngineFactory"},
	"ssl.keymanager.algorithm":             {"SunX509", "NewSunX509", "PKIX"},
	"ssl.keystore.type":                    {"JKS", "PKCS12", "PEM"},
	"ssl.provider":                         {"SunJSSE"},
	"ssl.trustmanager.algorithm":           {"SunX509", "PKIX", "X509"},
	"ssl.truststore.type":                  {"JKS", "PKCS12", "PEM"},
}

// idlePrefixes begin the keys that only time Java's renewals, or that only a
// broker reads. Flink's own settings are here too, as files often mix them in.
var idlePrefixes = []string{
	"bootstrap.",
	"sasl.enabled.mechanisms", "sasl.mechanism.inter.broker.", "sasl.mechanism.controller.", "sasl.server.",
	"sasl.kerberos.kinit.", "sasl.kerberos.min.time.", "sasl.kerberos.principal.to.local.", "sasl.kerberos.ticket.renew.",
	"sasl.login.connect.", "sasl.login.read.", "sasl.login.refresh.", "sasl.login.retry.",
	"sasl.oauthbearer.allow.", "sasl.oauthbearer.clock.", "sasl.oauthbearer.expected.", "sasl.oauthbearer.jwks.",
	"sasl.oauthbearer.scope.claim.", "sasl.oauthbearer.sub.claim.",
	"security.inter.broker.", "security.delegation.", "security.kerberos.", "security.ssl.",
	"ssl.allow.", "ssl.client.auth", "ssl.principal.mapping.", "ssl.secure.random.",
}

func isHonoured(key string) bool {
	return slices.Contains(publicKeys, key) || slices.Contains(secretKeys, key) || stockValues[key] != nil
}

func hasAnyPrefix(key string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// straySecret finds a secret that a lost line break has joined to another value.
var straySecret = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(password|secret)\s*=|(` + strings.Join(secretKeys, "|") + `)[=:\s]`)
})

// prepare readies the keys with these prefixes for use: it fills in their
// placeholders, and refuses those that ask for what we cannot do. The keys of a
// layer that security.protocol leaves out are never prepared, as in Java.
func (s settings) prepare(prefixes ...string) error {
	for _, key := range slices.Sorted(maps.Keys(s)) {
		switch {
		case s[key] == "" || !hasAnyPrefix(key, prefixes):
		case isHonoured(key):
			if err := s.prepareKey(key); err != nil {
				return err
			}
		case !hasAnyPrefix(key, idlePrefixes):
			return unsupported(key)
		}
	}
	return nil
}

func (s settings) prepareKey(key string) (err error) {
	if s[key], err = s.expand(s[key]); err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	if !slices.Contains(secretKeys, key) && straySecret().MatchString(s[key]) {
		return fmt.Errorf("%s seems to hold a secret that belongs to another key; give each key a line of its own", key)
	}
	stock := stockValues[key]
	if stock != nil && s[key] != "" && !containsFold(stock, simpleName(s[key])) {
		return fmt.Errorf("%s names Java code that fkinspect cannot run; it can stand in for %s", key, strings.Join(stock, ", "))
	}
	return nil
}

func unsupported(key string) error {
	for _, secret := range secretKeys {
		if strings.HasPrefix(key, secret) { // the rest of the key may be the secret
			return fmt.Errorf(`%s must be followed by "="`, secret)
		}
	}
	hint := ""
	if near := inspect.Nearest(key, slices.Concat(publicKeys, secretKeys)); len(near) > 0 {
		hint = " (the nearest is " + near[0] + ")"
	}
	return fmt.Errorf("%s is not a setting that fkinspect can honour%s; to connect without it, remove it or set it to nothing", key, hint)
}

// simpleName returns a class's name without its package, which Flink's shading changes.
func simpleName(class string) string { return class[strings.LastIndex(class, ".")+1:] }

func containsFold(words []string, word string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, word) })
}
