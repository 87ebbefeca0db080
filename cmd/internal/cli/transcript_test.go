package cli

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/cmd/internal/demo"
)

// TestTranscripts runs each file of testdata/transcripts against a demo cluster
// of its own, at $ADDR and $STANDBY. $DOWN hangs up on everyone. A line is the
// expected exit code and a command, or fills the variables into a file:
//
//	exit 1 fkinspect txn -b $ADDR
//	expand fkinspect.yaml
func TestTranscripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "../../../testdata/transcripts",
		Setup: func(env *testscript.Env) error {
			cluster, err := demo.Start(context.Background())
			if err == nil {
				env.Defer(cluster.Close)
				env.Setenv("ADDR", cluster.Addr)
				env.Setenv("STANDBY", cluster.StandbyAddr)
				env.Setenv("DOWN", hangingUp(t))
			}
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"expand": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
			},
			"exit": func(ts *testscript.TestScript, _ bool, args []string) {
				code := Run(context.Background(), args[2:], Streams{In: strings.NewReader(""), Out: ts.Stdout(), Err: ts.Stderr()})
				if strconv.Itoa(code) != args[0] {
					ts.Fatalf("exit code %d, not %s", code, args[0])
				}
			},
		},
	})
}

// hangingUp returns an address that closes every connection.
func hangingUp(t *testing.T) string {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ConnState = func(conn net.Conn, _ http.ConnState) { _ = conn.Close() }
	server.Start()
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestACommandForTheStandbyIgnoresThePrimarysEnvironment(t *testing.T) {
	t.Setenv("FKINSPECT_COMMAND_CONFIG", "primary.properties")
	standby := standbyFlags{target: endpoint{overrides: []string{"bootstrap.servers=standby:9092"}}}
	_, err := standby.target.load()
	require.NoError(t, err)
	assert.Equal(t, []string{"-b", "standby:9092", "--command-config", os.DevNull}, standby.args()[:4])
}

func TestBootstrapAddressComesFromTheEnvironment(t *testing.T) {
	cluster, err := demo.Start(t.Context())
	require.NoError(t, err)
	defer cluster.Close()
	t.Setenv("FKINSPECT_BOOTSTRAP_SERVER", cluster.Addr)

	var out strings.Builder
	assert.Equal(t, 1, Run(t.Context(), []string{"txn", "--topic", "payments"}, Streams{Out: &out, Err: os.Stderr}))
	assert.Contains(t, out.String(), "fkinspect abort --topic payments --partition 1 --dry-run\n", "the pasted command finds the address there too")
}
