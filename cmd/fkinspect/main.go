// Command fkinspect finds what blocks Apache Flink jobs on Kafka.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"example.com/fkinspect/cmd/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// Once the first signal has asked for a clean end, a second one kills.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
