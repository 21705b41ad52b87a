// Command gatekeeper-hook asks the Gatekeeper app about one event of a coding agent.
package main

import (
	"os"
	"os/signal"
	"syscall"

	"gatekeeper/hook/relay"
)

func main() {
	// A closed output must not kill the hook either: agents take death by signal for consent.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGPIPE)
	os.Exit(relay.Hook{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Signals: signals, Limits: relay.DefaultLimits}.Run(os.Args[1:]))
}
