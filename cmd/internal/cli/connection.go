package cli

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"example.com/fkinspect/kafkax"
)

// connectionFlags say how to reach a cluster.
type connectionFlags struct {
	bootstrap string
}

func (f *connectionFlags) register(flags *pflag.FlagSet) {
	flags.StringVarP(&f.bootstrap, "bootstrap-server", "b", "",
		"brokers as `HOST:PORT`, comma-separated (default $FKINSPECT_BOOTSTRAP_SERVER)")
}

// connect opens the cluster for a run that may take as long as timeout.
func (f *connectionFlags) connect(ctx context.Context, timeout time.Duration) (*kafkax.Cluster, error) {
	bootstrap := f.bootstrap
	if bootstrap == "" {
		bootstrap = os.Getenv("FKINSPECT_BOOTSTRAP_SERVER")
	}
	seeds := strings.Fields(strings.ReplaceAll(bootstrap, ",", " "))
	if len(seeds) == 0 {
		// There is no default: a gate must not pass by checking the wrong cluster.
		return nil, errors.New("name the cluster with --bootstrap-server or FKINSPECT_BOOTSTRAP_SERVER")
	}
	// A frozen broker may use up a third of the run, which leaves time for the others.
	return kafkax.Connect(ctx, kafkax.Config{Seeds: seeds, Patience: timeout / 3})
}

// args returns the flags that make a printed command reach the same cluster.
// They never hold a secret.
func (f *connectionFlags) args() []string {
	if f.bootstrap == "" {
		return nil
	}
	return []string{"-b", f.bootstrap}
}
