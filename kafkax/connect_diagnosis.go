package kafkax

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"syscall"

	"github.com/twmb/franz-go/pkg/kerr"

	"example.com/fkinspect/inspect"
)

// A Step is a stage of reaching a cluster.
type Step string

// The steps, in their order.
const (
	StepAddress Step = "address"
	StepDNS     Step = "DNS"
	StepTCP     Step = "TCP"
	StepTLS     Step = "TLS"
	StepSASL    Step = "SASL"
)

// A ConnectError says at which step a connection failed, and why.
type ConnectError struct {
	Step    Step
	Problem string
	Fix     string // the likeliest one, as a sentence
}

func (e *ConnectError) Error() string { return string(e.Step) + ": " + e.Problem }

var errLockedOut = errors.New("nothing can be inspected")

// lockedOut ends a run in which ACLs deny everything that was asked about. If
// they deny only a part, that part is a gap.
func lockedOut(needed string) error {
	return fmt.Errorf("%w: ACL: this principal needs %s\n%s", errLockedOut, needed,
		"Grant that with kafka-acls, or connect as another principal.")
}

// failures holds the addresses that failed in each way.
type failures map[ConnectError][]string

// join words the failures. One of the network gets networkFix, if there is one, in place of its own.
func (f failures) join(lead, networkFix string) error {
	var errs []error
	for failure, addrs := range f {
		if failure.Step == StepDNS || failure.Step == StepTCP {
			failure.Fix = cmp.Or(networkFix, failure.Fix)
		}
		slices.Sort(addrs)
		errs = append(errs, fmt.Errorf("%s %s: %w\n%s", lead, inspect.Some(addrs, 5), &failure, failure.Fix))
	}
	slices.SortFunc(errs, func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
	return errors.Join(errs...)
}

// loginAdvice holds, by mechanism, the fix for credentials that a broker refuses and for ones that we cannot get.
var loginAdvice = map[string]struct{ refused, unobtained string }{
	"OAUTHBEARER": {
		"Check that the token's issuer, audience and scope are those that the brokers expect.",
		"Check sasl.oauthbearer.token.endpoint.url, and the clientId, clientSecret and scope in sasl.jaas.config.",
	},
	"AWS_MSK_IAM": {
		"Check that this AWS identity is allowed kafka-cluster:Connect, and that this machine's clock is right.",
		"Check awsProfileName and awsRoleArn in sasl.jaas.config. Set AWS_REGION if the broker's name holds no region.",
	},
	"GSSAPI": {
		"Check sasl.kerberos.service.name, and that this machine's clock is right.",
		"Check the KDC in krb5.conf, the keytab and sasl.kerberos.service.name, and name each broker as its principal does.",
	},
}

// explain returns a [ConnectError] for an error that has a known cause, and any other error as it is.
func (l *link) explain(err error) error {
	if known, ok := errors.AsType[*ConnectError](err); ok {
		return known
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		problem := "the lookup failed: " + dns.Err
		if dns.IsNotFound {
			problem = "no such host"
		}
		return &ConnectError{StepDNS, problem, fixDNS}
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		if errors.Is(err, syscall.ECONNREFUSED) {
			return &ConnectError{StepTCP, "connection refused", "Nothing listens on that port. Check the port, and that the broker is running."}
		}
		if call, ok := errors.AsType[*os.SyscallError](err); ok {
			return &ConnectError{StepTCP, call.Err.Error(), fixRoute}
		}
	}

	reached := l.reached()
	switch {
	case errors.Is(err, context.Canceled), errors.Is(err, kerr.UnsupportedSaslMechanism):
	case errors.Is(err, kerr.IllegalSaslState):
		return &ConnectError{StepSASL, "the listener does not use SASL", "Set security.protocol to SSL or PLAINTEXT, or use the broker's SASL port."}
	case errors.Is(err, kerr.SaslAuthenticationFailed), reached == loggingIn:
		// The broker's own words are left out, as they may repeat a password or a token.
		return &ConnectError{
			StepSASL, "the broker refused the " + l.Name() + " credentials",
			cmp.Or(loginAdvice[l.Name()].refused, "Check the username and password in sasl.jaas.config, and that the user has one for this mechanism."),
		}
	case reached == securing, reached == greeting && l.certWanted.Load():
		return l.explainTLS(err)
	}
	return err
}

const (
	fixDNS   = "Check the spelling, and that this machine can use the cluster's DNS, through a VPN if need be."
	fixRoute = "Check the address, and the routes and firewalls between here and there."
)

// silence explains a connection that got no further in time.
func (l *link) silence() *ConnectError {
	const frozen = "The broker may be frozen or overloaded, or the port may not be a broker's."
	switch l.reached() {
	case resolving:
		return &ConnectError{StepDNS, "the lookup got no answer in time", fixDNS}
	case dialing:
		return &ConnectError{StepTCP, "no answer in time", fixRoute}
	case securing:
		return &ConnectError{StepTLS, "the port is open, but the handshake got no answer in time", frozen}
	case loggingIn:
		return &ConnectError{
			StepSASL, "the " + l.Name() + " login did not end in time",
			cmp.Or(loginAdvice[l.Name()].unobtained, "The broker, or what it checks passwords against, may be overloaded."),
		}
	}
	return &ConnectError{StepTCP, "the port is open, but a request got no answer in time", frozen}
}
