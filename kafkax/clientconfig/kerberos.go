package clientconfig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/kerberos"
)

// Active Directory does not negotiate FAST, and Java does not ask for it.
var withoutFAST = client.DisablePAFXFAST(true)

func (s settings) kerberos(entry login) (sasl.Mechanism, error) {
	service := cmp.Or(entry.options["serviceName"], s["sasl.kerberos.service.name"])
	if service == "" {
		return nil, errors.New(`sasl.kerberos.service.name is not set; it is usually "kafka"`)
	}
	if !entry.isTrue("useTicketCache") && !entry.isTrue("useKeyTab") {
		return nil, errors.New("sasl.jaas.config must say useKeyTab=true or useTicketCache=true")
	}
	realms, err := readKrb5Conf(cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"))
	if err != nil {
		return nil, fmt.Errorf("%w; KRB5_CONFIG names the krb5.conf to use", err)
	}

	// As in Java, the keytab serves when the cache has no ticket.
	var user *client.Client
	if entry.isTrue("useTicketCache") {
		user, err = fromTicketCache(entry, realms)
	}
	if user == nil && entry.isTrue("useKeyTab") {
		user, err = fromKeytab(entry, realms)
	}
	if err != nil {
		return nil, err
	}
	return &serial{Mechanism: kerberos.Kerberos(inTurn(func(context.Context) (kerberos.Auth, error) {
		return kerberos.Auth{Client: user, Service: service, PersistAfterAuth: true}, user.AffirmLogin()
	}))}, nil
}

// serial asks for one ticket at a time: gokrb5 shuffles its list of KDCs in place.
type serial struct {
	sasl.Mechanism
	mu sync.Mutex
}

func (s *serial) Authenticate(ctx context.Context, addr string) (sasl.Session, []byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.Mechanism.Authenticate(ctx, strings.ToLower(addr)) // as Java names the service
}

func principal(entry login, realms *config.Config) (name, realm string) {
	name, realm, _ = strings.Cut(entry.options["principal"], "@")
	return name, cmp.Or(realm, realms.LibDefaults.DefaultRealm)
}

func fromKeytab(entry login, realms *config.Config) (*client.Client, error) {
	if err := entry.require("keyTab", "principal"); err != nil {
		return nil, err
	}
	file := withoutFileScheme(entry.options["keyTab"])
	content, err := readFile(file)
	if err != nil {
		return nil, fmt.Errorf("keyTab: %w", err)
	}
	keys := keytab.New()
	if keys.Unmarshal(content) != nil { // its error quotes the keys
		return nil, fmt.Errorf("%s is not a keytab", file)
	}
	name, realm := principal(entry, realms)
	for _, key := range keys.Entries {
		if key.Principal.String() == name+"@"+realm {
			return client.NewWithKeytab(name, realm, keys, realms, withoutFAST), nil
		}
	}
	return nil, fmt.Errorf("the keytab %s has no key for %s@%s", file, name, realm)
}

func fromTicketCache(entry login, realms *config.Config) (*client.Client, error) {
	file := withoutFileScheme(cmp.Or(entry.options["ticketCache"], os.Getenv("KRB5CCNAME"), fmt.Sprint("/tmp/krb5cc_", os.Getuid())))
	cache, err := readTicketCache(file)
	if err != nil {
		return nil, fmt.Errorf("no ticket cache: %w; run kinit with KRB5CCNAME naming a file", err)
	}
	owner := cache.GetClientPrincipalName().PrincipalNameString() + "@" + cache.GetClientRealm()
	if name, realm := principal(entry, realms); name != "" && name+"@"+realm != owner {
		return nil, fmt.Errorf("the ticket cache %s is for %s, not %s@%s", file, owner, name, realm)
	}
	user, err := client.NewFromCCache(cache, realms, withoutFAST)
	// Without a key, Login only checks the cached ticket.
	if err != nil || user.Login() != nil {
		return nil, fmt.Errorf("the ticket cache %s has no ticket that is still valid; run kinit", file)
	}
	return user, nil
}

func readTicketCache(file string) (cache *credentials.CCache, err error) {
	content, err := readFile(file)
	if err != nil {
		return nil, err
	}
	defer func() {
		if recover() != nil || err != nil { // the library panics on a file that is cut short
			err = errors.New(file + " is damaged")
		}
	}()
	cache = new(credentials.CCache)
	return cache, cache.Unmarshal(content)
}

func withoutFileScheme(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, "FILE:"), "file:")
}
