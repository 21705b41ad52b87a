// Command gatekeeper-hook asks the Gatekeeper app about one event of a coding agent.
package main

import (
	"os"
	"os/signal"
	"syscall"

	"gatekeeper/hook/relay"
)

func main() {
	// Agents take death by a signal for consent, so neither a closed output nor a request to stop may cause it.
	signal.Ignore(syscall.SIGPIPE)
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	os.Exit(relay.Hook{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Signals: stop, Limits: relay.DefaultLimits}.Run(os.Args[1:]))
}
