package clientconfig

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// loginModules holds the modules that each mechanism can take its credentials from.
var loginModules = map[string][]string{
	"PLAIN":         {"PlainLoginModule", "ScramLoginModule"},
	"SCRAM-SHA-256": {"ScramLoginModule", "PlainLoginModule"},
	"SCRAM-SHA-512": {"ScramLoginModule", "PlainLoginModule"},
	"OAUTHBEARER":   {"OAuthBearerLoginModule"},
	"AWS_MSK_IAM":   {"IAMLoginModule"},
	"GSSAPI":        {"Krb5LoginModule"},
}

func (s settings) mechanism() (sasl.Mechanism, error) {
	if err := s.prepare("sasl."); err != nil {
		return nil, err
	}
	if s["sasl.jaas.config"] == "" {
		return nil, errors.New("sasl.jaas.config is not set; if Java reads a separate JAAS file, copy its KafkaClient entry there")
	}
	entry, err := parseLogin(s["sasl.jaas.config"])
	if err != nil {
		return nil, fmt.Errorf("sasl.jaas.config: %w", err)
	}
	name := strings.ToUpper(s["sasl.mechanism"])
	if name == "" && entry.module == "Krb5LoginModule" {
		name = "GSSAPI" // Java's default
	}
	if modules := loginModules[name]; modules == nil {
		return nil, errors.New("set sasl.mechanism to PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER, AWS_MSK_IAM or GSSAPI")
	} else if !slices.Contains(modules, entry.module) {
		return nil, fmt.Errorf("sasl.mechanism is %s, so the login module in sasl.jaas.config must be %s", name, modules[0])
	}

	switch name {
	case "OAUTHBEARER":
		return s.oauth(entry)
	case "AWS_MSK_IAM":
		return iam(entry), nil
	case "GSSAPI":
		return s.kerberos(entry)
	}
	return password(name, entry)
}

func password(mechanism string, entry login) (sasl.Mechanism, error) {
	if err := entry.require("username", "password"); err != nil {
		return nil, err
	}
	auth := scram.Auth{User: entry.options["username"], Pass: entry.options["password"], IsToken: entry.isTrue("tokenauth")}
	switch mechanism {
	case "SCRAM-SHA-256":
		return auth.AsSha256Mechanism(), nil
	case "SCRAM-SHA-512":
		return auth.AsSha512Mechanism(), nil
	}
	return plain.Auth{User: auth.User, Pass: auth.Pass}.AsMechanism(), nil
}

// retryPause is how long a failure to get credentials stands for every connection.
const retryPause = 10 * time.Second

// inTurn lets one connection at a time call fetch, so that the rest find what
// it has cached. They share its failure too, which spares an account that locks.
func inTurn[T any](fetch func(context.Context) (T, error)) func(context.Context) (T, error) {
	var (
		mu       sync.Mutex
		value    T
		err      error
		returned time.Time
	)
	return func(ctx context.Context) (T, error) {
		mu.Lock()
		defer mu.Unlock()
		if err == nil || time.Since(returned) > retryPause {
			value, err = fetch(ctx)
			returned = time.Now()
		}
		return value, err
	}
}
