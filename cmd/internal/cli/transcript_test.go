package cli

import (
	"context"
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
// of its own, at $ADDR and $STANDBY. A line is the expected exit code and a command:
//
//	exit 1 fkinspect txn -b $ADDR
func TestTranscripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "../../../testdata/transcripts",
		Setup: func(env *testscript.Env) error {
			cluster, err := demo.Start(context.Background())
			if err == nil {
				env.Defer(cluster.Close)
				env.Setenv("ADDR", cluster.Addr)
				env.Setenv("STANDBY", cluster.StandbyAddr)
			}
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exit": func(ts *testscript.TestScript, _ bool, args []string) {
				code := Run(context.Background(), args[2:], Streams{In: strings.NewReader(""), Out: ts.Stdout(), Err: ts.Stderr()})
				if strconv.Itoa(code) != args[0] {
					ts.Fatalf("exit code %d, not %s", code, args[0])
				}
			},
		},
	})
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
