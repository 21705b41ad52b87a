// Command gatekeeper is the tray app and its command line.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"gatekeeper/app/cli"
)

// version is set by the Makefile, from FyneApp.toml.
var version = "development"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	program := cli.Program{Version: version, Desktop: desktopOrNil, In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	status := program.Main(ctx, os.Args[1:])
	stop()
	os.Exit(status)
}
