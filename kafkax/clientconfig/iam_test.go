package clientconfig

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	signer "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/kafkax"
)

// mskBroker is only ever signed for, never dialled.
const mskBroker = "b-1.demo.abc123.c2.kafka.eu-west-1.amazonaws.com:9098"

var roleKeys = aws.Credentials{AccessKeyID: "ROLE", SecretAccessKey: "role-secret", SessionToken: "role-token"}

// fakeAWS cuts the SDK off from this machine's settings and from instance
// metadata, and points it at a loopback STS. It returns that server's requests.
func fakeAWS(t *testing.T) chan *http.Request {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	requests := make(chan *http.Request, 100)
	sts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		denied := strings.HasSuffix(req.FormValue("RoleArn"), "denied")
		requests <- req
		if denied {
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprint(w, `<ErrorResponse><Error><Code>AccessDenied</Code><Message>hunter2</Message></Error></ErrorResponse>`)
			return
		}
		fmt.Fprint(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>ROLE</AccessKeyId>
			<SecretAccessKey>role-secret</SecretAccessKey><SessionToken>role-token</SessionToken>
			<Expiration>2099-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`)
	}))
	t.Cleanup(sts.Close)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_ENDPOINT_URL", sts.URL)
	t.Setenv("AWS_CONFIG_FILE", write(t, "[profile broken]\ncredential_process=echo hunter2\n"))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", write(t, "[ops]\naws_access_key_id=OPS\naws_secret_access_key=ops-secret\n"))
	t.Setenv("AWS_ACCESS_KEY_ID", "ENV")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "env-secret")
	return requests
}

func loadIAM(t *testing.T, options string) *Config {
	t.Helper()
	config, err := Load(write(t, `security.protocol=SASL_SSL
sasl.mechanism=AWS_MSK_IAM
sasl.client.callback.handler.class=software.amazon.msk.auth.iam.IAMClientCallbackHandler
sasl.jaas.config=software.amazon.msk.auth.iam.IAMLoginModule required `+options+";"), nil)
	require.NoError(t, err)
	return config
}

// assertSigned checks a login against the AWS SDK's own signer.
func assertSigned(t *testing.T, message string, keys aws.Credentials, region string) {
	t.Helper()
	var login map[string]string
	require.NoError(t, json.Unmarshal([]byte(message), &login))
	date, err := time.Parse("20060102T150405Z", login["x-amz-date"])
	require.NoError(t, err)
	req := &http.Request{Method: http.MethodGet, Header: http.Header{}, URL: &url.URL{
		Scheme: "https", Host: login["host"], Path: "/", RawQuery: "Action=kafka-cluster%3AConnect&X-Amz-Expires=900",
	}}
	signed, _, err := signer.NewSigner().PresignHTTP(t.Context(), keys, req, fmt.Sprintf("%x", sha256.Sum256(nil)), "kafka-cluster", region, date)
	require.NoError(t, err)
	parsed, err := url.Parse(signed)
	require.NoError(t, err)
	assert.Equal(t, parsed.Query().Get("X-Amz-Signature"), login["x-amz-signature"])
}

func TestIAMSignsForTheRegionInTheBrokersName(t *testing.T) {
	requests := fakeAWS(t)
	t.Setenv("AWS_REGION", "us-east-2")
	assertSigned(t, firstMessage(t, loadIAM(t, ""), mskBroker), aws.Credentials{AccessKeyID: "ENV", SecretAccessKey: "env-secret"}, "eu-west-1")
	assertSigned(t, firstMessage(t, loadIAM(t, "awsProfileName=ops"), mskBroker), aws.Credentials{AccessKeyID: "OPS", SecretAccessKey: "ops-secret"}, "eu-west-1")
	assert.Empty(t, requests)
}

func TestIAMAssumesARole(t *testing.T) {
	requests := fakeAWS(t)
	for options, caller := range map[string]string{
		"":                   "ENV",
		"awsProfileName=ops": "OPS",
		"awsRoleAccessKeyId=GIVEN awsRoleSecretAccessKey=s": "GIVEN",
	} {
		config := loadIAM(t, `awsRoleArn="arn:aws:iam::1:role/r" awsRoleSessionName=night awsRoleExternalId=x1 awsStsRegion=eu-north-1 `+options)
		assertSigned(t, firstMessage(t, config, mskBroker), roleKeys, "eu-west-1")
		req := <-requests
		assert.Regexp(t, "Credential="+caller+`/\d+/eu-north-1/sts/`, req.Header.Get("Authorization"))
		assert.Subset(t, req.Form, url.Values{"RoleArn": {"arn:aws:iam::1:role/r"}, "RoleSessionName": {"night"}, "ExternalId": {"x1"}})
	}
}

func TestIAMFailuresHoldNoSecret(t *testing.T) {
	fakeAWS(t)
	for options, want := range map[string]string{
		"awsRoleArn=denied":     "AWS answered AccessDenied",
		"awsProfileName=absent": "absent",
		"awsProfileName=broken": "credential_process failed",
	} {
		_, _, err := loadIAM(t, options).SASL.Authenticate(t.Context(), mskBroker)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestIAMLogsInToEveryBrokerWithOneRole(t *testing.T) {
	requests := fakeAWS(t)
	t.Setenv("AWS_REGION", "us-east-2")
	fake, err := kfake.NewCluster(kfake.NumBrokers(3))
	require.NoError(t, err)
	defer fake.Close()
	logins := make(chan string, 100)
	fake.Control(func(req kmsg.Request) (kmsg.Response, error, bool) {
		fake.KeepControl()
		if login, ok := req.(*kmsg.SASLAuthenticateRequest); ok {
			logins <- string(login.SASLAuthBytes)
			return &kmsg.SASLAuthenticateResponse{Version: login.Version, SASLAuthBytes: []byte(`{"version":"2020_10_22"}`)}, nil, true
		}
		handshake, ok := req.(*kmsg.SASLHandshakeRequest)
		return req.ResponseKind(), nil, ok && handshake.Mechanism == "AWS_MSK_IAM"
	})

	cluster, err := kafkax.Connect(t.Context(), kafkax.Config{Seeds: fake.ListenAddrs(), SASL: loadIAM(t, "awsRoleArn=r").SASL, Patience: time.Minute})
	require.NoError(t, err)
	defer cluster.Close()
	for range 3 {
		assertSigned(t, <-logins, roleKeys, "us-east-2")
	}
	assert.Len(t, requests, 1)
}
