package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/kafkax"
	"example.com/fkinspect/kafkax/clientconfig"
)

// connectionFlags say how to reach a cluster.
type connectionFlags struct {
	bootstrap, file string
	overrides       []string
}

func (f *connectionFlags) register(flags *pflag.FlagSet) {
	flags.StringVarP(&f.bootstrap, "bootstrap-server", "b", "",
		"brokers as `HOST:PORT`, comma-separated (default $FKINSPECT_BOOTSTRAP_SERVER, else bootstrap.servers)")
	flags.StringVar(&f.file, "command-config", "", "Java client properties `FILE` (default $FKINSPECT_COMMAND_CONFIG)")
	// These are checked later, because pflag would quote a bad one, secret and all.
	flags.StringArrayVarP(&f.overrides, "command-property", "X", nil, "client property as `KEY=VALUE`, which overrides the file (repeatable)")
}

// connect opens the cluster for a run that may take as long as timeout.
func (f *connectionFlags) connect(ctx context.Context, timeout time.Duration) (*kafkax.Cluster, error) {
	client, err := clientconfig.Load(cmp.Or(f.file, os.Getenv("FKINSPECT_COMMAND_CONFIG")), f.overrides)
	if err != nil {
		return nil, err
	}
	bootstrap := cmp.Or(f.bootstrap, os.Getenv("FKINSPECT_BOOTSTRAP_SERVER"), client.Bootstrap)
	seeds := strings.Fields(strings.ReplaceAll(bootstrap, ",", " "))
	if len(seeds) == 0 {
		// There is no default: a gate must not pass by checking the wrong cluster.
		return nil, errors.New("name the cluster with --bootstrap-server or FKINSPECT_BOOTSTRAP_SERVER")
	}
	// A frozen broker may use up a third of the run, which leaves time for the others.
	config := kafkax.Config{Seeds: seeds, Patience: timeout / 3}
	if client.SASL != nil {
		config.Options = []kgo.Opt{kgo.SASL(client.SASL)}
	}
	return kafkax.Connect(ctx, config)
}

// args returns the flags that make a printed command reach the same cluster.
// They never hold a secret.
func (f *connectionFlags) args() []string {
	var args []string
	if f.bootstrap != "" {
		args = append(args, "-b", f.bootstrap)
	}
	if f.file != "" {
		args = append(args, "--command-config", f.file)
	}
	for _, override := range clientconfig.Printable(f.overrides) {
		args = append(args, "-X", override)
	}
	return args
}
