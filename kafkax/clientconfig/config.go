// Package clientconfig reads the properties of a Java Kafka client.
//
// It takes from them only where the cluster is and how to secure a connection,
// so no other key can make a client write, join a group or create a topic. Its
// errors never quote a value that may be secret.
package clientconfig

import (
	"errors"
	"strings"

	"github.com/twmb/franz-go/pkg/sasl"
)

// A Config is what client properties say about connecting.
type Config struct {
	Bootstrap string         // bootstrap.servers
	SASL      sasl.Mechanism // nil without SASL
}

// Load reads a properties file, which may be "", and then "key=value" overrides.
func Load(file string, overrides []string) (*Config, error) {
	s, err := readSettings(file, overrides)
	if err != nil {
		return nil, err
	}
	config := &Config{Bootstrap: s["bootstrap.servers"]}
	switch strings.ToUpper(s["security.protocol"]) {
	case "", "PLAINTEXT":
	case "SASL_PLAINTEXT":
		config.SASL, err = s.mechanism()
	default:
		err = errors.New("security.protocol must be PLAINTEXT or SASL_PLAINTEXT")
	}
	return config, err
}
