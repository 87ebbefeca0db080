package kafkatest

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// An ACL is a rule in words: an operation, a type of resource and its name.
//
//	"Read topic *"
//	"Describe transactional-id orders-*" (a prefix)
//	"Describe cluster"
//	"deny Describe group billing"
type ACL string

// A User is a principal that only one test uses.
type User struct {
	Name, Password string
	Properties     string   // the path of its client properties
	Flags          []string // make fkinspect connect as this user
}

// User creates a principal with exactly these ACLs, and waits until they apply.
func (c *SecuredCluster) User(tb testing.TB, acls ...ACL) User {
	tb.Helper()
	user := User{Name: Name("user"), Password: rand.Text()}
	c.SetPassword(tb, user.Name, user.Password, kadm.ScramSha256)
	c.Grant(tb, user.Name, acls...)

	file := filepath.Join(tb.TempDir(), "client.properties")
	require.NoError(tb, os.WriteFile(file, fmt.Appendf(nil, `security.protocol=SASL_PLAINTEXT
sasl.mechanism=SCRAM-SHA-256
sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required username=%q password=%q;
`, user.Name, user.Password), 0o600))
	user.Properties, user.Flags = file, []string{"-b", c.SASL, "--command-config", file}
	return user
}

// SetPassword gives a user a SCRAM password, and waits until the broker knows it.
func (c *SecuredCluster) SetPassword(tb testing.TB, user, password string, mechanism kadm.ScramMechanism) {
	tb.Helper()
	altered, err := c.Admin.AlterUserSCRAMs(tb.Context(), nil,
		[]kadm.UpsertSCRAM{{User: user, Mechanism: mechanism, Iterations: 4096, Password: password}})
	require.NoError(tb, err)
	require.NoError(tb, altered.Error())
	// The broker applies metadata in order, so a later ACL shows that it has the password.
	c.Grant(tb, Name("marker"), "Describe group marker")
}

// Grant adds ACLs for a principal, and waits until they apply.
func (c *SecuredCluster) Grant(tb testing.TB, user string, acls ...ACL) {
	tb.Helper()
	if len(acls) == 0 {
		return
	}
	req := kmsg.NewPtrCreateACLsRequest()
	for _, acl := range acls {
		req.Creations = append(req.Creations, acl.creation(tb, user))
	}
	resp, err := req.RequestWith(tb.Context(), c.Client)
	require.NoError(tb, err)
	for i, rule := range req.Creations {
		require.NoError(tb, kerr.ErrorForCode(resp.Results[i].ErrorCode), acls[i])
		filter := &kmsg.DescribeACLsRequest{
			Principal: &rule.Principal, Operation: rule.Operation, PermissionType: rule.PermissionType,
			ResourceType: rule.ResourceType, ResourceName: &rule.ResourceName, ResourcePatternType: rule.ResourcePatternType,
		}
		Await(tb, "an ACL", func() error {
			found, err := filter.RequestWith(tb.Context(), c.Client)
			if err == nil && len(found.Resources) == 0 {
				return fmt.Errorf("the broker does not have %q yet", acls[i])
			}
			return err
		})
	}
}

func (acl ACL) creation(tb testing.TB, user string) kmsg.CreateACLsRequestCreation {
	tb.Helper()
	rule := kmsg.CreateACLsRequestCreation{
		Principal: "User:" + user, Host: "*", PermissionType: kmsg.ACLPermissionTypeAllow,
		ResourceName: "kafka-cluster", ResourcePatternType: kmsg.ACLResourcePatternTypeLiteral,
	}
	text, deny := strings.CutPrefix(string(acl), "deny ")
	if deny {
		rule.PermissionType = kmsg.ACLPermissionTypeDeny
	}
	operation, resource, _ := strings.Cut(text, " ")
	kind, name, named := strings.Cut(resource, " ")
	require.NoError(tb, rule.Operation.UnmarshalText([]byte(operation)), acl)
	require.NoError(tb, rule.ResourceType.UnmarshalText([]byte(kind)), acl)
	if prefix, prefixed := strings.CutSuffix(name, "*"); prefixed && prefix != "" {
		rule.ResourceName, rule.ResourcePatternType = prefix, kmsg.ACLResourcePatternTypePrefixed
	} else if named {
		rule.ResourceName = name
	}
	return rule
}
