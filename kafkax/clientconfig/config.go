// Package clientconfig reads the properties of a Java Kafka client.
//
// It takes from them only where the cluster is and how to secure a connection,
// so no other key can make a client write, join a group or create a topic. Its
// errors never quote a value that may be secret.
package clientconfig

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/twmb/franz-go/pkg/sasl"
)

// A Config is what client properties say about connecting.
type Config struct {
	Seeds []string // bootstrap.servers, as host:port
	// TLS returns the settings for a connection to one host. It is nil without TLS.
	TLS func(host string) *tls.Config
	// SASL is nil without SASL. All its sessions share one token, ticket or role.
	SASL sasl.Mechanism
	// Caveat, if there is one, says why a password may not be what its author meant.
	Caveat string
}

// Load reads a properties file, which may be "", and then "key=value"
// overrides. It opens the files that they name, but nothing on the network.
func Load(file string, overrides []string) (*Config, error) {
	s, err := readSettings(file, overrides)
	if err != nil {
		return nil, err
	}
	config := &Config{Caveat: s.caveat()}
	if err := config.fill(s); err != nil {
		return nil, config.WithCaveat(err)
	}
	return config, nil
}

// WithCaveat adds the caveat, if there is one, to an error that it may explain.
func (c *Config) WithCaveat(err error) error {
	if c.Caveat == "" {
		return err
	}
	return fmt.Errorf("%w\n%s", err, c.Caveat)
}

func (c *Config) fill(s settings) (err error) {
	if err := s.prepare("bootstrap.", "security."); err != nil {
		return err
	}
	if c.Seeds, err = seeds(s["bootstrap.servers"]); err != nil {
		return err
	}
	protocol := strings.ToUpper(cmp.Or(s["security.protocol"], "PLAINTEXT"))
	if !slices.Contains([]string{"PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"}, protocol) {
		return errors.New("security.protocol must be PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL")
	}
	if strings.HasSuffix(protocol, "SSL") {
		if c.TLS, err = s.tls(); err != nil {
			return fmt.Errorf("cannot set up TLS: %w", err)
		}
	}
	if strings.HasPrefix(protocol, "SASL") {
		if c.SASL, err = s.mechanism(); err != nil {
			return fmt.Errorf("cannot set up SASL: %w", err)
		}
	}
	return nil
}

// seeds splits a list of addresses. As in Java, a leading "SASL_SSL://" means nothing.
func seeds(servers string) ([]string, error) {
	if strings.Contains(servers, "@") {
		return nil, errors.New("a bootstrap address is HOST:PORT; a user and password go in sasl.jaas.config")
	}
	addrs := list(servers)
	for i, addr := range addrs {
		if _, rest, ok := strings.Cut(addr, "://"); ok {
			addrs[i] = rest
		}
	}
	slices.Sort(addrs)
	return slices.Compact(addrs), nil
}

func list(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}
