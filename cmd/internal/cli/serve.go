package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/spf13/cobra"

	"example.com/fkinspect/cmd/internal/monitor"
	"example.com/fkinspect/cmd/internal/render"
)

func newServeCommand() *cobra.Command {
	var check checkRun
	var interval time.Duration
	listen := "127.0.0.1:9739"
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Repeat 'check', and serve the result to Prometheus and browsers",
		Long: `Repeat 'check', and serve its last result: /metrics for Prometheus, the report
at / and /report.json, and /healthz. A request never reaches Kafka or Flink, and
nothing is written. The pages have no login, so it listens on loopback by
default.`,
		Example: `  fkinspect serve -b broker:9092
  fkinspect serve --config fkinspect.yaml --listen :9739`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if interval == 0 {
				return errors.New("--interval must be longer than 0")
			}
			if err := check.load(cmd); err != nil {
				return err
			}
			listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", listen)
			if err != nil {
				return fmt.Errorf("%w; choose a HOST:PORT with --listen", err)
			}
			cmd.PrintErrf("Serving on http://%s\n", listener.Addr())

			ctx, stop := context.WithCancelCause(cmd.Context())
			defer stop(nil)
			first := true
			err = monitor.Serve(ctx, listener, interval, cmd.ErrOrStderr(), func(ctx context.Context) (*render.Document, error) {
				doc, err := check.round(ctx, cmd.ErrOrStderr(), render.NewStatus(io.Discard))
				// Later on, it may be a file that is just being replaced.
				if _, bad := errors.AsType[settingsError](err); bad && first {
					stop(err)
				}
				first = false
				return doc, err
			})
			if bad, ok := errors.AsType[settingsError](context.Cause(ctx)); ok {
				return bad
			}
			return err
		},
	}
	cmd.Flags().Func("listen", "`HOST:PORT` to serve on (default "+listen+")", nonBlank(&listen))
	durationVar(cmd.Flags(), &interval, "interval", 30*time.Second, "pause between the end of one round and the next")
	check.register(cmd)
	return cmd
}
