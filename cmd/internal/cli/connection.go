package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/kafkax"
	"example.com/fkinspect/kafkax/clientconfig"
)

// There is no default cluster: a gate must not pass by checking the wrong one.
var errNoCluster = errors.New("name the cluster with --bootstrap-server, FKINSPECT_BOOTSTRAP_SERVER or bootstrap.servers")

// An endpoint says how to reach one cluster. A command may have several.
type endpoint struct {
	bootstrap, file string
	overrides       []string

	// loaded serves every connection of a run. The file may be a pipe, which a
	// second read would find empty, and so without its security settings.
	loaded *clientconfig.Config
}

func (e *endpoint) load() (_ *clientconfig.Config, err error) {
	if e.loaded == nil {
		overrides := e.overrides
		if e.bootstrap != "" {
			overrides = append(slices.Clip(overrides), "bootstrap.servers="+e.bootstrap)
		}
		e.loaded, err = clientconfig.Load(e.file, overrides)
	}
	return e.loaded, err
}

// connect opens the cluster for a run that may take as long as timeout.
func (e *endpoint) connect(ctx context.Context, timeout time.Duration, log *slog.Logger) (*kafkax.Cluster, error) {
	client, err := e.load()
	if err != nil {
		return nil, err
	}
	if len(client.Seeds) == 0 {
		return nil, errNoCluster
	}
	log.Debug("connecting", "seeds", client.Seeds, "properties", e.file, "tls", client.TLS != nil, "sasl", client.SASL != nil)
	cluster, err := kafkax.Connect(ctx, kafkax.Config{
		Seeds: client.Seeds, TLS: client.TLS, SASL: client.SASL, Log: log,
		Patience: timeout / 3, // a frozen broker may use up a third of the run, which leaves time for the others
	})
	if failure, ok := errors.AsType[*kafkax.ConnectError](err); ok && failure.Step == kafkax.StepSASL {
		err = client.WithCaveat(err)
	}
	return cluster, err
}

// isOutage reports whether a failure to connect may pass, as a fault in the settings will not.
func isOutage(err error) bool {
	failure, ok := errors.AsType[*kafkax.ConnectError](err)
	return ok && failure.Step != kafkax.StepAddress
}

// reload has the next connection read the file again, whose password or
// certificate may have been renewed. A pipe cannot be read twice.
func (e *endpoint) reload() {
	if file, err := os.Stat(e.file); err == nil && file.Mode().IsRegular() {
		e.loaded = nil
	}
}

// args returns the flags that make a printed command reach
// the same cluster. They never hold a secret.
func (e *endpoint) args() []string {
	var args []string
	if e.bootstrap != "" {
		args = append(args, "-b", e.bootstrap)
	}
	if e.file != "" {
		args = append(args, "--command-config", e.file)
	}
	for _, override := range clientconfig.Printable(e.overrides) {
		args = append(args, "-X", override)
	}
	return args
}

// connectionFlags say how to reach a command's main cluster.
type connectionFlags struct {
	typed   endpoint
	used    *endpoint // with the environment's defaults
	verbose bool
}

func (f *connectionFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&f.typed.bootstrap, "bootstrap-server", "b", "",
		"brokers as `HOST:PORT`, comma-separated (default $FKINSPECT_BOOTSTRAP_SERVER, else bootstrap.servers)")
	nameVar(flags, &f.typed.file, "command-config", "Java client properties `FILE` (default $FKINSPECT_COMMAND_CONFIG)")
	// These are checked later, because pflag would quote a bad one, secret and all.
	flags.StringArrayVarP(&f.typed.overrides, "command-property", "X", nil, "client property as `KEY=VALUE`, which overrides the file (repeatable)")
	flags.BoolVar(&f.verbose, "verbose", false, "log each step of connecting, and each request, to stderr")

	// So would cobra quote a stray argument, which may be the end of a property that lacks its quotes.
	if validate := cmd.Args; validate != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			err := validate(cmd, args)
			if err != nil && len(args) > 0 && (len(f.typed.overrides) > 0 || cmd.Flags().Changed("target-command-property")) {
				return errors.New("there is an argument too many; write each property as one word, -X 'key=value'")
			}
			return err
		}
	}
}

func (f *connectionFlags) connect(ctx context.Context, timeout time.Duration, stderr io.Writer) (*kafkax.Cluster, error) {
	if f.used == nil {
		f.used = &endpoint{
			bootstrap: cmp.Or(f.typed.bootstrap, os.Getenv("FKINSPECT_BOOTSTRAP_SERVER")),
			file:      cmp.Or(f.typed.file, os.Getenv("FKINSPECT_COMMAND_CONFIG")),
			overrides: f.typed.overrides,
		}
	}
	return f.used.connect(ctx, timeout, f.logger(stderr))
}

// address names the cluster, once it is connected.
func (f *connectionFlags) address() string { return inspect.Some(f.used.loaded.Seeds, 3) }

func (f *connectionFlags) logger(stderr io.Writer) *slog.Logger {
	if !f.verbose {
		return slog.New(slog.DiscardHandler)
	}
	return slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelDebug}))
}

// args leaves out what came from the environment, which the next command has too.
func (f *connectionFlags) args() []string { return f.typed.args() }
