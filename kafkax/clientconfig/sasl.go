package clientconfig

import (
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

func (s settings) mechanism() (sasl.Mechanism, error) {
	if s["sasl.jaas.config"] == "" {
		return nil, errors.New("security.protocol asks for SASL, but sasl.jaas.config is not set")
	}
	entry, err := parseLogin(s["sasl.jaas.config"])
	if err != nil {
		return nil, fmt.Errorf("sasl.jaas.config: %w", err)
	}
	user, password := entry.options["username"], entry.options["password"]
	auth := scram.Auth{User: user, Pass: password, IsToken: entry.isTrue("tokenauth")}
	switch strings.ToUpper(s["sasl.mechanism"]) {
	case "PLAIN":
		return plain.Auth{User: user, Pass: password}.AsMechanism(), entry.require("username", "password")
	case "SCRAM-SHA-256":
		return auth.AsSha256Mechanism(), entry.require("username", "password")
	case "SCRAM-SHA-512":
		return auth.AsSha512Mechanism(), entry.require("username", "password")
	}
	return nil, errors.New("sasl.mechanism must be PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512")
}
